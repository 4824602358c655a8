// The Search page: a grid of the index's pictures. One opens on the Ask page.
import { openEntry } from "./ask.js";
import { $, api, box, clock, handler, make, setStage } from "./common.js";

const status = $("search-status");
let latest = 0;

function tile(hit) {
  const name = hit.image + (hit.time === undefined ? "" : ` at ${clock(hit.time)}`);
  const picture = make("img", { src: `/v1/entries/${hit.entry}/picture`, alt: "" });
  const stage = setStage(make("div", { className: "stage" }), hit, picture, ...hit.matches.map((each) => box(each.box, hit)));
  const onclick = handler(() => openEntry(hit.entry, name, hit.phrase));
  return make("button", { onclick, title: name }, stage, make("span", { className: "quiet" }, `${hit.score.toFixed(2)} · ${name.split("/").pop()}`));
}

async function search(anyway = false) {
  const [mine, query] = [++latest, new URLSearchParams({ phrase: $("query").value, allow_unchecked: anyway })];
  status.textContent = "Searching…";
  try {
    let old = 0;
    const onHeaders = (headers) => (old = Number(headers.get("Unjudged-Pictures")));
    const hits = await api(`search?${query}`, { method: "GET", onHeaders });
    if (mine !== latest) return;
    $("grid").replaceChildren(...hits.map(tile));
    const nothing = old || anyway ? "Nothing was found." : "It is in none of the pictures.";
    const gap = ` Not every word could be checked in ${old} of the pictures; run veriground index again, without --fast.`;
    status.textContent = (hits.length ? `The best ${hits.length}.` : nothing) + (old ? gap : "");
  } catch (error) {
    $("grid").replaceChildren();
    status.replaceChildren();
    const words = error.message.match(/^cannot check (.*); reword/)?.[1];
    if (!words) throw error;
    status.append(`The model cannot check ${words}. `, make("button", { onclick: handler(() => search(true)) }, "Search without"));
  }
}

$("search-form").onsubmit = handler(() => search());

export function startSearch(hasIndex) {
  [$("no-index").hidden, $("search-form").hidden] = [hasIndex, !hasIndex];
}
