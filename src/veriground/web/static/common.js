// Requests, and making elements. Text only ever becomes a text node.
import { signIn } from "./login.js";
import { currentPage, showError } from "./pages.js";

export { showError };

export const $ = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

async function send(path, request) {
  const response = await fetch(`/v1/${path}`, request).catch((error) => {
    throw request.signal?.aborted ? error : new Error("The server does not answer. Is veriground serve still running?");
  });
  if (response.status !== 401) return response;
  await signIn();
  return send(path, request);
}

/** The route's JSON, or a Blob if it gives a file. A refusal is thrown, with its `status`. */
export async function api(path, { method = "POST", body, signal, onHeaders } = { method: "GET" }) {
  const isJson = body && !(body instanceof FormData);
  const headers = isJson ? { "Content-Type": "application/json" } : {};
  const response = await send(path, { method, headers, signal, body: isJson ? JSON.stringify(body) : body });
  if (!response.ok) {
    const { detail } = await response.json().catch(() => ({ detail: `The server failed (${response.status}).` }));
    throw Object.assign(new Error(detail), { status: response.status });
  }
  onHeaders?.(response.headers);
  return response.headers.get("Content-Type") === "application/json" ? response.json() : response.blob();
}

export function upload(path, field, file) {
  const body = new FormData();
  body.append(field, file);
  return api(path, { body });
}

/** An event handler whose failure is shown on the page where its work began. */
export const handler = (work) => async (event) => {
  if (event?.type === "submit") event.preventDefault();
  showError("");
  const running = (async () => work(event))();
  const page = currentPage();
  await running.catch((error) => error.name === "AbortError" || showError(error.message, page));
};

export function showBlob(img, blob) {
  const src = URL.createObjectURL(blob);
  img.addEventListener("load", () => URL.revokeObjectURL(src), { once: true });
  return Object.assign(img, { src });
}

export function setStage(stage, size, ...children) {
  stage.style.setProperty("--shape", size.width / size.height);
  stage.replaceChildren(...children);
  stage.hidden = false;
  return stage;
}

/** Lays an element over a box of the picture on its stage. */
export function place(element, [x1, y1, x2, y2], { width, height }) {
  const sides = { left: x1 / width, top: y1 / height, width: (x2 - x1) / width, height: (y2 - y1) / height };
  for (const [side, share] of Object.entries(sides)) element.style[side] = `${share * 100}%`;
  return element;
}

export function box(corners, size, label, kind = "") {
  return place(make("div", { className: `box ${kind}` }, label && make("span", {}, label)), corners, size);
}

export function replaceMarks(stage, ...marks) {
  stage.querySelectorAll(":scope > :not(:first-child)").forEach((mark) => mark.remove());
  stage.append(...marks.filter(Boolean));
}

export const clock = (time) => `${Math.floor(time / 60)}:${(time % 60).toFixed(1).padStart(4, "0")}`;

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
