// The Review page. Every key press is saved before the next is acted on.
import { $, api, box, handler, make, setStage } from "./common.js";

const KEYS = "qwertyuiopasdfghjklzxcvbnm";
const QUESTIONS = {
  box: ["Does the box show this?", "Accept", "Reject"],
  caption: ["Could this describe something in the photo?", "Still plausible", "Truly false"],
};
let [card, number, actions, waiting] = [null, 0, {}, Promise.resolve()];

const address = (n = number) => `reviews/${$("review-file").value}/${n}`;
const inTurn = (work) => (waiting = waiting.then(handler(work)));

function button(key, label, pressed, action) {
  actions[key.toLowerCase()] = action;
  const onclick = () => inTurn(action);
  return make("button", { ariaPressed: String(pressed), onclick }, make("kbd", {}, key), label);
}

async function save(present, thenOn) {
  const progress = await api(address(), { method: "PUT", body: { present } });
  Object.assign(card, progress, { present: { ...card.present, ...present } });
  const next = number + 1 < card.total ? number + 1 : progress.next;
  if (thenOn && next !== null) await load(next);
  else draw();
}

function phraseQuestion() {
  const [[phrase, present]] = Object.entries(card.present);
  const [question, yes, no] = QUESTIONS[card.kind];
  const answer = (value) => () => save({ [phrase]: value }, value !== null);
  return [
    make("p", { className: "quiet" }, question),
    make("p", { className: "phrase" }, phrase),
    card.original && make("p", { className: "quiet" }, `Made from: ${card.original}`),
    make("div", { className: "choices" },
      button("Y", yes, present === true, answer(true)),
      button("N", no, present === false, answer(false)),
      present !== null && button("U", "Undo", false, answer(null))),
  ];
}

function wordsQuestion() {
  const keys = [...KEYS];
  const toggle = (word) => button(keys.shift().toUpperCase(), word, !!card.present[word], () => save({ [word]: !card.present[word] }));
  return [
    make("p", { className: "quiet" }, "Mark every word that is true of someone, or of what they wear."),
    ...card.groups.map((words) => make("div", { className: "choices" }, ...words.map(toggle))),
    make("div", { className: "choices" }, button("Enter", "These are all", false, () => save(card.present, true))),
  ];
}

function draw() {
  actions = { arrowleft: () => load(number - 1), arrowright: () => load(number + 1) };
  $("question").replaceChildren(...(card.kind === "words" ? wordsQuestion() : phraseQuestion()).filter(Boolean));
  Object.assign($("progress"), { max: card.total, value: card.done });
  const state = card.done === card.total ? "all answered and saved" : `${card.done} answered and saved`;
  $("review-status").textContent = `${number + 1} of ${card.total}; ${state}`;
}

async function load(wanted) {
  if (card && !(wanted >= 0 && wanted < card.total)) return;
  const loaded = await api(address(wanted));
  const picture = make("img", { alt: "The photo under review" });
  if (!loaded.error) await Object.assign(picture, { src: `/v1/${address(wanted)}/picture` }).decode();
  [card, number] = [loaded, wanted];
  if (card.error) setStage($("review-stage"), { width: 3, height: 2 });
  else setStage($("review-stage"), card, picture, ...(card.box ? [box(card.box, card)] : []));
  $("review-name").textContent = card.error ?? card.image;
  draw();
}

async function resume() {
  const { reviews } = await api("about");
  card = null;
  await load(reviews[$("review-file").value].next ?? 0);
}

export function startReview(reviews) {
  [$("no-review").hidden, $("review-card").hidden] = [reviews.length > 0, !reviews.length];
  $("review-file").replaceChildren(...reviews.map((each, value) => make("option", { value }, each.name)));
  if (reviews.length) inTurn(resume);
}

$("review-file").onchange = () => ($("review-file").blur(), inTurn(resume));
$("back").onclick = () => inTurn(() => load(number - 1));
$("on").onclick = () => inTurn(() => load(number + 1));
document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const elsewhere = event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select, input");
  if ($("review").hidden || elsewhere || !actions[key] || (event.repeat && !key.startsWith("arrow"))) return;
  event.preventDefault();
  inTurn(() => actions[key]?.());
});
