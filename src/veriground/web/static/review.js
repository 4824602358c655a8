// The Review page: moves between a file's items, and saves, undoes and drafts their answers.
//
// cards.js and editor.js each give a kind of item, which has:
//   route                 where its items are on the server
//   saved(item)           the value that the reviewer edits, as the server has it
//   undoing(item, body)   the request that takes back the answer in `body`
//   view(item, desk)      gives `render`, which makes the `marks`, `panel` and `keys` for desk.value
import { cards } from "./cards.js";
import { $, api, make, replaceMarks, setStage, showBlob, showError } from "./common.js";
import { Draft } from "./drafts.js";
import { editor } from "./editor.js";
import { offerExport } from "./exporting.js";
import { keyButton, refocus, setKeys } from "./keys.js";

/** In milliseconds. An answer that follows another so soon was given before the photo was seen. */
const LEAST_LOOK = 300;
const DONE = ["answered", "decided", "excluded"];
const FILTERS = { unsure: "Unsure", flagged: "Flagged", sure: "Sure", decided: "Decided", excluded: "Left out" };
const MOST_LISTED = 1000;

/** The server's listing, with `which`, its `kind`, and in `order` the numbers of the items to show. */
let review = null;
let [item, draft, view] = [null, null, null];
/** The answers that U can take back, the latest last, and each item's revision after this tab's last save. */
let [answered, revisions] = [[], {}];
let [queue, waiting, lastAnswer] = [Promise.resolve(), 0, -Infinity];

const address = (number) => `${review.kind.route}/${review.which}/${number}`;
const isDone = (number) => DONE.includes(review.items[number].state);

/** Does the work after all earlier work. If this tab turns out to be out of date, it catches up. */
function inTurn(work) {
  waiting++;
  const caughtUp = async (error) => {
    if (![404, 409].includes(error.status)) throw error;
    await start((await api("about")).reviews);
    const fault = error.status === 409 ? error.message : "this tab was out of date";
    throw new Error(`${fault[0].toUpperCase()}${fault.slice(1)}. It now shows what the server has.`);
  };
  const run = async () => {
    showError("", "review");
    await Promise.resolve().then(work).catch(caughtUp).catch((error) => showError(error.message, "review"));
    waiting--;
  };
  queue = queue.then(run);
}

function draw() {
  const focused = document.activeElement.closest("#review [data-key]")?.dataset.key;
  const { marks, panel, keys, focus } = view.render();
  const canUndo = draft.canUndo || answered.length > 0;
  const undoButton = keyButton("U", draft.canUndo ? "Undo edit" : "Undo", () => inTurn(undo), { disabled: !canUndo });
  replaceMarks($("review-stage"), ...marks);
  $("question").replaceChildren(...panel.filter(Boolean));
  $("undo").replaceChildren(undoButton);
  $("unsaved").textContent = draft.notice;
  const step = (by) => (event) => (event.repeat && waiting) || inTurn(() => move(by));
  setKeys({ arrowleft: step(-1), arrowright: step(1), ...keys });
  if (focus ?? focused) refocus(focus ?? focused);
}

function drawPlace() {
  const { order, items } = review;
  const [at, done] = [order.indexOf(item.number), order.filter(isDone).length];
  const near = order.slice(Math.max(at - MOST_LISTED / 2, 0), at + MOST_LISTED / 2);
  const option = (value) => make("option", { value, selected: value === item.number }, `${isDone(value) ? "✓ " : ""}${items[value].name}`);
  $("review-item").replaceChildren(...near.map(option));
  Object.assign($("progress"), { max: order.length, value: done });
  $("review-status").textContent = `${at + 1} of ${order.length}; ${done === order.length ? "all" : done} answered and saved`;
  sessionStorage.review = JSON.stringify({ id: review.id, which: review.which, filter: $("review-filter").value, number: item.number });
}

async function load(number) {
  const loaded = { ...(await api(address(number))), number };
  if (loaded.review !== review.id) throw Object.assign(new Error(), { status: 404 });
  const blob = await api(`${address(number)}/picture?item=${loaded.item}`).catch((error) => {
    if (error.status !== 400) throw error;
    loaded.error = error.message;
  });
  const picture = blob ? make("img", { alt: "The photo under review" }) : make("p", { className: "empty" }, loaded.error);
  if (blob) await showBlob(picture, blob).decode();
  [item, review.items[number].state] = [loaded, loaded.state];
  if (!review.order.includes(number)) review.order = [...review.order, number].sort((a, b) => a - b);
  draft = new Draft(item, review.kind.saved(item));
  view = review.kind.view(item, deskFor(item));
  $("review-stage").removeAttribute("style"); // The last photo's zoom.
  setStage($("review-stage"), blob ? item : { width: 3, height: 2 }, picture);
  $("review-name").textContent = item.image;
  drawPlace();
  draw();
}

async function move(by) {
  const number = review.order[review.order.indexOf(item.number) + by];
  lastAnswer = -Infinity;
  if (number !== undefined) await load(number);
}

async function save(number, body) {
  const { state, revision } = await api(address(number), { method: "PUT", body });
  [review.items[number].state, revisions[body.item]] = [state, revision];
}

async function answer(body, staying) {
  const { number } = item;
  await save(number, { ...body, item: item.item, revision: item.revision });
  answered.push({ number, item: item.item, body: review.kind.undoing(item, body), edits: draft.finish() });
  const next = review.order[review.order.indexOf(number) + 1] ?? review.order.find((each) => !isDone(each));
  await load(staying ? number : (next ?? number));
}

/** An answer that is taken back is shown again, with the edits that led to it. */
async function undo() {
  lastAnswer = -Infinity;
  if (draft.canUndo) {
    draft.undo();
    return draw();
  }
  const last = answered.at(-1);
  if (!last) return;
  await save(last.number, { ...last.body, item: last.item, revision: revisions[last.item] });
  answered.pop();
  await load(last.number);
  for (const value of last.edits) draft.edit(value);
  draw();
}

/** What a view may do. Once its item has left the screen, or is about to, it can do nothing. */
function deskFor(own) {
  const isLive = () => own === item && !waiting;
  return {
    review,
    address: address(own.number),
    get value() { return draft.value; },
    redraw: () => own === item && draw(),
    edit(value) {
      if (!isLive()) return;
      lastAnswer = -Infinity;
      draft.edit(value);
      draw();
    },
    answer(event, body, staying = false) {
      if (!isLive() || (own.error && !body.excluded) || event.detail > 1 || event.timeStamp - lastAnswer < LEAST_LOOK) return;
      lastAnswer = event.timeStamp;
      inTurn(() => answer(body, staying));
    },
  };
}

async function filter(number) {
  const wanted = $("review-filter").value;
  review.order = [...review.items.keys()].filter((each) => !wanted || review.items[each].state === wanted);
  lastAnswer = -Infinity;
  if (!review.order.length) review.order = [...review.items.keys()];
  await load(number ?? review.order.find((each) => !isDone(each)) ?? review.order[0]);
}

function offerFilters(chosen) {
  const count = (state) => review.items.filter((each) => each.state === state).length;
  const states = review.classes ? Object.keys(FILTERS).filter(count) : [];
  const options = states.map((value) => make("option", { value }, FILTERS[value]));
  $("review-filter").replaceChildren(...options, make("option", { value: "" }, "All photos"));
  const toDo = states.find((state) => state === "unsure" || state === "flagged");
  Object.assign($("review-filter"), { hidden: !review.classes, value: [...states, ""].includes(chosen) ? chosen : (toDo ?? "") });
}

/** Opens the chosen file at its first open item, or at `place` if that was in this very file. */
async function openFile(place = {}) {
  const which = Number($("review-file").value);
  const listing = await api(`reviews/${which}`);
  if (listing.id !== place.id) place = {};
  [review, answered] = [{ ...listing, which, kind: listing.classes ? editor : cards }, []];
  offerExport(review, inTurn);
  offerFilters(place.filter);
  if (!review.items.length) throw new Error("This file has nothing to review.");
  await filter(place.number);
}

async function start(reviews) {
  const place = JSON.parse(sessionStorage.review ?? "{}");
  [$("no-review").hidden, $("review-card").hidden, item] = [reviews.length > 0, !reviews.length, null];
  setKeys({});
  $("review-file").replaceChildren(...reviews.map(({ name }, value) => make("option", { value, selected: value === place.which }, name)));
  if (reviews.length) await openFile(place);
}

export const startReview = (reviews) => inTurn(() => start(reviews));

$("review-file").onchange = () => inTurn(openFile);
$("review-filter").onchange = () => inTurn(filter);
$("review-filter").onfocus = () => offerFilters($("review-filter").value);
$("review-item").onchange = ({ target: { value } }) => inTurn(() => load(Number(value)));
$("back").onclick = () => inTurn(() => move(-1));
$("on").onclick = () => inTurn(() => move(1));
