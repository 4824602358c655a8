// The Search page: a grid of the index's pictures. The address holds the query, so links and Back work.
import { openEntry } from "./ask.js";
import { $, api, box, clock, counted, handler, make, setStage } from "./common.js";

const [PAGE, MOST, KEPT] = [20, 500, 20];
const [status, more] = [$("search-status"), $("search-more")];
/** The last few answers by their addresses, so that Back is instant and shows what it showed. */
const answers = new Map();
let [shown, request] = [null, null];

const isHere = () => location.hash.split("?")[0] === "#search";
const current = () => Object.fromEntries(new URLSearchParams(location.hash.split("?")[1]));
const address = (query) => `#search?${new URLSearchParams(Object.entries(query).filter(([, value]) => value))}`;
const topOf = (query) => Math.min(Math.max(parseInt(query.top) || PAGE, 1), MOST);
const quoted = (words) => words.map((word) => `"${word}"`).join(", ");

function tile(hit, query) {
  const name = hit.image + (hit.time === undefined ? "" : ` at ${clock(hit.time)}`);
  const short = name.split("/").pop();
  const picture = make("img", { src: `/v1/entries/${hit.entry}/picture`, alt: "", loading: "lazy" });
  const boxes = hit.verified && !query.like ? hit.matches.map((each) => box(each.box, hit)) : [];
  const stage = setStage(make("div", { className: "stage" }), hit, picture, ...boxes);
  const mark = hit.verified ? hit.score.toFixed(2) : make("b", {}, "Unverified");
  const onclick = handler(() => openEntry(hit.entry, name, query.q ?? ""));
  const open = make("button", { onclick, title: `${name}\n${hit.reason}` }, stage, make("span", { className: "quiet" }, mark, ` · ${short}`));
  const href = address({ like: String(hit.entry), name: short, nearest: 1 });
  return make("div", { className: "hit" }, open, make("a", { href, ariaLabel: `More like this: ${short}` }, "More like this"));
}

function summary({ hits, searched, ignored, warning }, query) {
  const found = hits.filter((hit) => hit.verified).length;
  const near = hits.length - found;
  const sentences = [];
  if (query.like) sentences.push(`Like ${query.name ?? "that picture"}.`);
  if (!searched) sentences.push(`${near ? "Nothing could be verified" : "Nothing was searched"}: ${quoted(ignored)} cannot be checked.`);
  else if (found) sentences.push(found === topOf(query) ? `The best ${found}.` : `${counted(found, "picture")} found.`);
  else sentences.push(warning || ignored.length || near ? "Nothing was found." : "It is in none of the pictures.");
  if (searched && ignored.length) sentences.push(`Searched without ${quoted(ignored)}.`);
  if (near) sentences.push(`The ${near === 1 ? "nearest one is" : `nearest ${near}${found ? " others" : ""} are`} shown, unverified.`);
  return [...sentences, warning && `${warning}.`].join(" ");
}

async function ask(query, signal) {
  const options = { top: topOf(query), nearest: Boolean(query.nearest) };
  const path = query.like
    ? `entries/${encodeURIComponent(query.like)}/similar?${new URLSearchParams(options)}`
    : `search?${new URLSearchParams({ phrase: query.q, allow_unchecked: Boolean(query.anyway), ...options })}`;
  let headers;
  const hits = await api(path, { method: "GET", signal, onHeaders: (given) => (headers = given) });
  const [searched, ignored, warning] = ["Searched-Pictures", "Ignored-Words", "Search-Warning"].map((name) => JSON.parse(headers.get(name)));
  return { hits, searched, ignored, warning };
}

function draw(answer, query) {
  answers.set(address(query), answer);
  if (answers.size > KEPT) answers.delete(answers.keys().next().value);
  $("grid").replaceChildren(...answer.hits.map((hit) => tile(hit, query)));
  status.textContent = summary(answer, query);
  const isFull = answer.hits.length >= topOf(query);
  const canGoOn = isFull ? topOf(query) < MOST : !query.nearest;
  Object.assign(more, { hidden: !canGoOn, textContent: isFull ? "Show more" : "Show the nearest, unverified" });
}

/** Shows what the address asks for, where the user last scrolled it to. */
async function follow() {
  const query = current();
  if (!isHere() || address(query) === shown) return;
  request?.abort();
  const [place, { signal }] = [(shown = address(query)), (request = new AbortController())];
  const scroll = Number(sessionStorage[place] ?? 0);
  [$("query").value, $("nearest").checked, more.hidden] = [query.q ?? "", Boolean(query.nearest), true];
  $("grid").replaceChildren();
  status.textContent = query.q || query.like ? "Searching…" : "";
  if (!status.textContent) return;
  try {
    draw(answers.get(place) ?? (await ask(query, signal)), query);
    if (isHere()) scrollTo(0, scroll);
  } catch (error) {
    if (signal.aborted) return;
    status.replaceChildren();
    const words = error.message.match(/^cannot check (.*); reword/)?.[1];
    if (!words) throw error;
    status.append(`The model cannot check ${words}. `, make("button", { onclick: () => go({ ...query, anyway: 1 }) }, "Search without"));
  }
}

/** A new step of the history, unless it is this very search again. It is always asked afresh. */
function go(query) {
  const place = address(query);
  answers.delete(place);
  sessionStorage.removeItem(place);
  shown = null;
  if (place === address(current())) return handler(follow)();
  location.hash = place;
}

/** Adds to the grid. What is there stays in its place, even if a new hit scores higher. */
async function extend() {
  const [before, { signal }] = [current(), request];
  const { hits } = answers.get(shown);
  const query = { ...before, ...(hits.length < topOf(before) ? { nearest: 1 } : { top: topOf(before) + PAGE }) };
  more.textContent = "Searching…";
  const answer = await ask(query, signal).finally(() => signal.aborted || draw(answers.get(shown), before));
  if (!isHere()) return;
  const added = answer.hits.filter((hit) => !hits.some((old) => old.image === hit.image));
  history.replaceState(history.state, "", (shown = address(query)));
  $("nearest").checked = Boolean(query.nearest);
  draw({ ...answer, hits: [...hits, ...added].slice(0, topOf(query)) }, query);
  sessionStorage[shown] = scrollY;
  $("grid").children[hits.length]?.firstChild.focus({ preventScroll: true });
}

export function startSearch(hasIndex) {
  [$("no-index").hidden, $("search-form").hidden] = [hasIndex, !hasIndex];
  if (!hasIndex) return;
  $("search-form").onsubmit = handler(() => go({ q: $("query").value, nearest: Number($("nearest").checked) }));
  $("nearest").onchange = () => $("grid").firstChild && go({ ...current(), nearest: Number($("nearest").checked) });
  more.onclick = handler(() => more.textContent === "Searching…" || extend());
  addEventListener("hashchange", () => isHere() && address(current()) !== shown && handler(follow)());
  addEventListener("scroll", () => {
    if (isHere() && $("grid").firstChild && address(current()) === shown) sessionStorage[shown] = scrollY;
  });
  handler(follow)();
}
