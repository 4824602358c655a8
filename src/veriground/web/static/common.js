// Requests, and making elements. Text only ever becomes a text node.

export const $ = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export async function api(path, { method = "POST", body, headers = {}, onHeaders } = { method: "GET" }) {
  if (body && !(body instanceof FormData)) {
    [body, headers] = [JSON.stringify(body), { "Content-Type": "application/json" }];
  }
  const response = await fetch(`/v1/${path}`, { method, body, headers }).catch(() => {
    throw new Error("The server does not answer. Is veriground serve still running?");
  });
  const answer = await response.json().catch(() => ({ detail: response.statusText }));
  if (!response.ok) throw Object.assign(new Error(answer.detail), { status: response.status });
  onHeaders?.(response.headers);
  return answer;
}

export function upload(path, field, file) {
  const body = new FormData();
  body.append(field, file);
  return api(path, { body });
}

export function showError(message) {
  Object.assign($("error"), { textContent: message, hidden: !message });
}

/** An event handler whose failure is shown on the page. */
export const handler = (work) => async (event) => {
  if (event?.type === "submit") event.preventDefault();
  showError("");
  try {
    await work(event);
  } catch (error) {
    showError(error.message);
  }
};

export function setStage(stage, size, ...children) {
  stage.style.setProperty("--shape", size.width / size.height);
  stage.replaceChildren(...children);
  stage.hidden = false;
  return stage;
}

export function box([x1, y1, x2, y2], { width, height }, label, kind = "") {
  const element = make("div", { className: `box ${kind}` }, label && make("span", {}, label));
  const sides = { left: x1 / width, top: y1 / height, width: (x2 - x1) / width, height: (y2 - y1) / height };
  for (const [side, share] of Object.entries(sides)) element.style[side] = `${share * 100}%`;
  return element;
}

export function replaceMarks(stage, ...marks) {
  stage.querySelectorAll(".box, .stamp, .heat").forEach((mark) => mark.remove());
  stage.append(...marks.filter(Boolean));
}

export const clock = (time) => `${Math.floor(time / 60)}:${(time % 60).toFixed(1).padStart(4, "0")}`;

export function verdictLine({ verdict, score }) {
  const name = { found: "Found", absent: "Not there", unsure: "Not sure" }[verdict];
  return make("div", { className: `verdict ${verdict}` }, make("span", {}, name), score?.toFixed(2));
}
