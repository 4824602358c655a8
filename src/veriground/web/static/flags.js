// What check-labels doubts about a photo's labels, and the change that it suggests.
import { box, make } from "./common.js";
import { keyButton, keyed } from "./keys.js";

const isSame = (a, b) => a.class === b.class && a.box.every((side, n) => Math.abs(side - b.box[n]) <= 1);

/** The index of the object that a flag is about: -1 once that has changed, or if it names a missing one. */
export const flaggedIndex = (flag, objects) => (flag.box ? objects.findIndex((each) => isSame(each, flag)) : -1);

const isOpen = (flag, objects) => (flag.box ? flaggedIndex(flag, objects) >= 0 : !objects.some((each) => isSame(each, flag.suggestion)));

/** A dotted box for each suggested one that is not there yet. */
export function flagMarks(photo, objects) {
  const isNew = (flag) => flag.suggestion && isOpen(flag, objects) && String(flag.suggestion.box) !== String(flag.box);
  return photo.flags.filter(isNew).map(({ suggestion }) => box(suggestion.box, photo, `${suggestion.class}?`, "suggested"));
}

function action({ box: old, class: name, suggestion }) {
  if (!suggestion) return "Delete it";
  if (!old) return `Add the ${suggestion.class}`;
  return suggestion.class === name ? "Use the dotted box" : `Make it ${suggestion.class}`;
}

/** `apply` gets the index of the flag's object, or -1, and what it should become, or null. */
export function flagList({ flags }, objects, apply) {
  const first = flags.find((flag) => isOpen(flag, objects));
  const row = (flag, number) => {
    const index = flaggedIndex(flag, objects);
    const onclick = () => apply(index, flag.suggestion);
    const button = flag === first ? keyButton("F", action(flag), onclick) : keyed(make("button", { onclick }, action(flag)), `flag ${number}`);
    const text = make("span", {}, index >= 0 && `Box ${index + 1}: `, flag.reason ?? `${flag.kind}: ${flag.class ?? flag.suggestion.class}`);
    return make("li", {}, text, isOpen(flag, objects) ? button : make("span", { className: "quiet" }, "changed"));
  };
  return flags.length > 0 && make("ul", { className: "flags", ariaLabel: "Flags" }, ...flags.map(row));
}
