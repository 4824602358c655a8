// The editor's controls beside the photo: the verdicts, the flags, the tools and a row for each object.
import { counted, make } from "./common.js";
import { flaggedIndex, flagList } from "./flags.js";
import { keyButton, keyed } from "./keys.js";

const STATES = {
  decided: "Decided and saved.",
  excluded: "Left out of the data set. Saving puts it back.",
  sure: "Nothing here is in doubt. It is exported as shown.",
};

const choices = (...controls) => make("div", { className: "choices" }, ...controls);

function classChoice({ review }, chosen, ariaLabel, choose) {
  const options = review.classes.map((name) => make("option", { value: name, selected: name === chosen }, name));
  return keyed(make("select", { ariaLabel, onchange: ({ target }) => choose(target.value) }, ...options), ariaLabel);
}

/** Each button says just what will be exported. */
function verdicts({ objects, desk, photo }) {
  const sure = objects.filter((each) => !each.unsure);
  const disabled = !!photo.error || objects.some((each) => each.needsMask);
  const save = (key, label, kept, className = "") => {
    const body = { objects: kept.map((each) => ({ class: each.class, box: each.box, mask: each.mask })) };
    return keyButton(key, kept.length ? label : "Save as empty", (event) => desk.answer(event, body), { disabled, className });
  };
  return choices(
    save("Y", `Save ${objects.length > 1 ? "all " : ""}${counted(objects.length, "object")}`, objects, "main"),
    sure.length < objects.length && save("N", `Save without the ${objects.length - sure.length} unsure`, sure),
    keyButton("X", "Leave photo out", (event) => desk.answer(event, { excluded: true })));
}

function tools(editor) {
  const { photo: { width, height }, review } = editor;
  const toggle = (name) => editor.set({ tool: editor.tool === name ? "" : name });
  const tool = (key, label, name, onclick = () => toggle(name)) => keyButton(key, label, onclick, { ariaPressed: String(editor.tool === name) });
  // A key has no pointer to draw with, so its box starts in the middle.
  const middle = [0.4 * width, 0.4 * height, 0.6 * width + 1, 0.6 * height + 1].map(Math.floor);
  return choices(
    tool("B", "New box", "box", ({ detail }) => (detail ? toggle("box") : editor.putBox(-1, middle))),
    classChoice(editor, review.newClass, "Class of new boxes", (name) => (review.newClass = name)),
    keyButton("Z", "Zoom", () => editor.toggleZoom(), { ariaPressed: String(!!editor.zoom) }),
    ...(review.masks ? [tool("M", "Add to mask", "add"), tool("C", "Cut from mask", "cut")] : []));
}

function row(editor, object, index) {
  const button = (label, becomes) => {
    const onclick = ({ detail }) => detail > 1 || editor.put(index, becomes); // A second click would hit another button.
    return keyed(make("button", { onclick, ariaLabel: `${label} ${index + 1}` }, label), `${label} ${index}`);
  };
  const isFlagged = editor.photo.flags.some((flag) => flaggedIndex(flag, editor.objects) === index);
  const note = object.needsMask ? "outlining…" : isFlagged ? "flagged" : object.unsure ? `${object.score.toFixed(2)}, unsure` : "";
  const element = make("li", {},
    make("b", {}, String(index + 1)),
    classChoice(editor, object.class, `Class of ${index + 1}`, (name) => editor.put(index, { ...object, class: name })),
    make("span", { className: "quiet" }, note),
    object.unsure && button("Accept", object),
    button("Delete", null));
  for (const type of ["focusin", "click"]) element.addEventListener(type, () => editor.select(index), true);
  return editor.paint(element, object.class, index);
}

export function panelOf(editor) {
  const { photo, objects } = editor;
  const apply = (index, suggestion) => (suggestion ? editor.putBox(index, suggestion.box, suggestion.class) : editor.put(index, null));
  return [
    verdicts(editor),
    STATES[photo.state] && make("p", { className: "quiet" }, STATES[photo.state]),
    flagList(photo, objects, apply),
    tools(editor),
    make("ul", { className: "objects", ariaLabel: "Objects" }, ...objects.map((each, index) => row(editor, each, index))),
  ];
}
