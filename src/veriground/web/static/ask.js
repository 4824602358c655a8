// The Ask page: takes a photo or a clip, and asks phrases of it.
//
// A record is what a reload brings back: { id, name, file or entry, remote, answers, chosen }.
// photo.js and clip.js make a subject of one, which has a `hint` and these methods:
//   show, close                       put it on the stage, and free what it holds
//   ask(question, { signal, say })    gives the server's answer
//   view(asked, { redraw })           gives a card's `content`, and `draw` for the stage
//   files(asked)                      gives what can be saved, as saving.js takes it
import { Answers } from "./answers.js";
import { openClip } from "./clip.js";
import { $, handler } from "./common.js";
import { currentPage, goTo } from "./pages.js";
import { openPhoto } from "./photo.js";
import { forget, keep, recall } from "./storage.js";

const CLIP = /\.(mp4|m4v|mov|mkv|webm|avi|mpe?g|m?2?ts|wmv|flv|ogv|3gp)$/i;
const OPTIONS = ["masks", "thorough", "caption"];
const WELCOME = $("ask-status").textContent;
const say = (text) => ($("ask-status").textContent = text);
/** { record, subject, answers, pending, requests }, for what is on the stage. */
let current = null;
/** Settles when the latest photo or clip has been opened, or has failed to. */
let opening = null;

async function ask() {
  const phrase = $("phrase").value.trim();
  const options = Object.fromEntries(OPTIONS.map((name) => [name, $(name).checked]));
  await opening;
  if (!current) return say("Choose a photo or a clip first.");
  const { subject, answers, pending, requests: { signal } } = current;
  const question = { phrase, ...(subject.hasOptions && options) };
  const key = JSON.stringify(question);
  if (pending.has(key) || answers.reveal(question)) return;
  pending.add(key);
  say(question.thorough ? "Looking closer…" : "Looking…");
  try {
    const answer = await subject.ask(question, { signal, say });
    if (!signal.aborted) await answers.add(question, answer, signal);
  } finally {
    pending.delete(key);
    if (!signal.aborted && !pending.size) say(subject.hint);
  }
}

/** Puts a subject on the stage, or none. The server stops work on the one that it replaces. */
function setSubject(record, subject) {
  current?.requests.abort();
  current?.subject.close();
  [$("drop").hidden, $("file-line").hidden, $("options").hidden] = [!!subject, !subject, !!subject && !subject.hasOptions];
  [$("file-name").textContent, $("ask-notice").textContent, sessionStorage.asked] = [record?.name, "", record?.id ?? ""];
  if (!subject) {
    [current, $("ask-stage").hidden] = [null, true];
    $("ask-stage").replaceChildren();
    Answers.clear();
    return say(WELCOME);
  }
  const unkept = () => ($("ask-notice").textContent = "This browser could not store the file, so a reload will lose it.");
  const store = () => keep(record).catch(unkept);
  subject.show();
  current = { record, subject, answers: new Answers(record, subject, store), pending: new Set(), requests: new AbortController() };
  store();
  say(record.answers.length ? subject.hint : "Now describe something in it.");
}

/** False if another was opened meanwhile. If it fails, the one on the stage stays. */
async function open(record) {
  say(`Reading ${record.name}…`);
  const isClip = record.file?.type.startsWith("video/") || CLIP.test(record.file?.name);
  const opened = (isClip ? openClip : openPhoto)(record).then((subject) => {
    if (mine === opening) setSubject(record, subject);
    else subject.close();
  });
  const mine = (opening = opened.catch(() => mine === opening && say(current?.subject.hint ?? WELCOME)));
  await opened;
  return mine === opening;
}

/** Each gets a step of its own in the browser's history. A phrase that stands typed is asked at once. */
async function openNew(source) {
  const [record, isTyped] = [{ id: Date.now(), answers: [], ...source }, $("phrase").value.trim()];
  goTo("ask");
  if (!(await open(record))) return;
  if (currentPage() === "ask") history[history.state?.asked ? "pushState" : "replaceState"]({ asked: record.id }, "");
  $("phrase").focus();
  if (isTyped) await ask();
}

/** Opens a picture of the server's index, and asks the phrase of it, if there is one. */
export function openEntry(entry, name, phrase) {
  [$("phrase").value, $("caption").checked] = [phrase, false];
  return openNew({ entry, name });
}

/** Brings back what this step of the history showed, or else what this tab showed last. */
async function resume() {
  const id = history.state?.asked ?? Number(sessionStorage.asked);
  if (!id) return;
  history.replaceState({ asked: id }, "");
  const record = id !== current?.record.id && (await recall(id));
  if (record) await open(record);
}

export function startAsk(defaults) {
  for (const [name, isOn] of Object.entries(defaults)) $(name).checked = isOn;
  const follow = () => location.hash === "#ask" && handler(resume)();
  addEventListener("popstate", () => setTimeout(follow)); // After the page has changed.
  follow();
}

const take = (file) => file && openNew({ file, name: file.name });

$("ask-form").onsubmit = handler(ask);
$("phrase").onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  $("ask-form").requestSubmit();
};
$("drop").onclick = $("another").onclick = () => $("file").click();
$("close").onclick = handler(async () => {
  const { id } = current.record;
  setSubject();
  history.replaceState(null, "");
  $("drop").focus();
  await forget(id);
});
$("file").onchange = handler(({ target }) => {
  const [file] = target.files;
  target.value = ""; // Or choosing the same file again would be no change.
  return take(file);
});
document.onpaste = ({ clipboardData: { files } }) => void (files.length && handler(() => take(files[0]))());
document.ondragover = (event) => (event.preventDefault(), document.body.classList.add("dragging"));
document.ondragleave = () => document.body.classList.remove("dragging");
document.ondrop = handler((event) => {
  event.preventDefault();
  document.ondragleave();
  return take(event.dataTransfer.files[0]);
});
