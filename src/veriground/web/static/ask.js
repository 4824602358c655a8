// The Ask page: takes a photo or a clip, and lists the answers about it.
import { openClip } from "./clip.js";
import { $, handler, make, upload } from "./common.js";
import { openPhoto } from "./photo.js";

const CLIP = /\.(mp4|m4v|mov|mkv|webm|avi|mpe?g|m?2?ts|wmv|flv|ogv|3gp)$/i;
const say = (text) => ($("ask-status").textContent = text);
let opening = null;
let current = null;

async function ask(phrase) {
  const mine = opening;
  const subject = await mine;
  if (!subject) return say("Choose a photo or a clip first.");
  const card = make("div", { className: "card" });
  const choose = () => {
    for (const each of $("answers").children) each.classList.toggle("chosen", each === card);
    answer.draw();
  };
  say("Looking…");
  const answer = await subject.ask(phrase, choose, say).finally(() => mine === opening && say(subject.hint));
  if (mine !== opening) return;
  card.append(...answer.content.filter(Boolean));
  card.onclick = choose;
  $("answers").prepend(card);
  answer.added?.();
  choose();
}

/** A phrase that is asked meanwhile waits for it; one that was typed before is asked at once. */
export async function open(name, start) {
  const typed = $("phrase").value.trim();
  say(`Reading ${name}…`);
  const started = start();
  const mine = (opening = started.catch(() => current));
  const subject = await started.finally(() => say(""));
  if (mine !== opening) return;
  current?.close?.();
  current = subject;
  for (const id of ["answers", "timelines"]) $(id).replaceChildren();
  [$("drop").hidden, $("file-line").hidden, $("file-name").textContent] = [true, false, name];
  subject.show();
  say("Now describe something in it.");
  $("phrase").focus();
  if (typed) await ask(typed);
}

function take(file) {
  if (!file) return;
  location.hash = "ask";
  const isClip = file.type.startsWith("video/") || CLIP.test(file.name);
  return open(file.name, () => (isClip ? openClip(file) : openPhoto(() => upload("scenes", "image", file))));
}

$("ask-form").onsubmit = handler(() => ask($("phrase").value));
$("file").onchange = handler(() => take($("file").files[0]));
document.onpaste = handler((event) => take(event.clipboardData.files[0]));
document.ondragover = (event) => (event.preventDefault(), document.body.classList.add("dragging"));
document.ondragleave = () => document.body.classList.remove("dragging");
document.ondrop = handler((event) => {
  event.preventDefault();
  document.ondragleave();
  return take(event.dataTransfer.files[0]);
});
