// The Review page's shortcuts. A focused control keeps the keys that it uses itself.
import { $, make } from "./common.js";

let extraKeys = {};

/** A button that its key also presses. `onclick` gets the event of either. */
export function keyButton(key, label, onclick, properties = {}) {
  const button = make("button", { onclick, ariaKeyShortcuts: key, ...properties }, make("kbd", { ariaHidden: "true" }, key), label);
  return keyed(button, `key ${key}`);
}

/** Names a control, so that the focus comes back to it after it has been made anew. */
export function keyed(element, key) {
  element.dataset.key = key;
  return element;
}

/** Focuses the control of that name, or the card if it has gone. */
export function refocus(key) {
  const control = $("review").querySelector(`[data-key="${key}"]:not(:disabled)`);
  (control ?? $("question")).focus({ preventScroll: true });
}

/** The shortcuts that have no button: a lower-case key to its action. */
export const setKeys = (keys) => (extraKeys = keys);

function belongsToFocus({ key, target }) {
  if (target.matches("input, textarea")) return true;
  if (key === "Enter" || key === " ") return target.matches("a, button, select, summary");
  // Letters choose among a photo's classes, but are shortcuts in the lists of files and items.
  return target.matches(key.startsWith("Arrow") ? "select" : "#question select");
}

document.addEventListener("keydown", (event) => {
  const isUndo = (event.ctrlKey || event.metaKey) && event.key === "z";
  const key = isUndo ? "u" : event.key.toLowerCase();
  const isChord = !isUndo && (event.ctrlKey || event.metaKey || event.altKey);
  if ($("review").hidden || $("login").open || event.defaultPrevented || isChord || belongsToFocus(event)) return;
  const button = [...$("review").querySelectorAll("[aria-keyshortcuts]:enabled")].find((each) => each.ariaKeyShortcuts.toLowerCase() === key);
  const action = button?.onclick ?? extraKeys[key];
  if (!action) return;
  event.preventDefault();
  if (event.repeat && !key.startsWith("arrow")) return;
  // So that Enter, next, is a shortcut too.
  if (event.target.matches("a, button, select, summary")) $("question").focus({ preventScroll: true });
  action(event);
});
