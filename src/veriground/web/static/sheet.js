// The editor's sheet over the photo: its boxes and masks, and what a drag or an arrow key does there.
import { $, box, handler, make } from "./common.js";
import { flagMarks } from "./flags.js";
import { dragBox, drawBox, drawRing, HANDLES, nudged } from "./gestures.js";
import { keyed } from "./keys.js";
import { maskOf } from "./masks.js";

/** So many presses of an arrow key cross what is shown of the photo. */
const ARROW_STEPS = 200;

function boxOf(editor, object, index) {
  const { photo, zoom } = editor;
  const [x1, y1, x2, y2] = object.box;
  const label = `${index + 1} ${object.class}${object.unsure ? "?" : ""}`;
  const element = box(object.box, photo, label, object.unsure ? "unsure" : "");
  for (const handle of HANDLES) element.appendChild(make("i")).dataset.handle = handle;
  element.classList.toggle("low", y1 > photo.height / 12); // There is room for its label above it.
  // A small box lies over a large one, so that each can be reached.
  element.style.zIndex = Math.round(1000 * (1 - ((x2 - x1) * (y2 - y1)) / (photo.width * photo.height)));
  const onkeydown = (event) => {
    const step = Math.ceil(Math.max(photo.width, photo.height) / ARROW_STEPS / (zoom?.scale ?? 1));
    const corners = nudged(object.box, event, step, photo);
    if (!corners) return;
    event.preventDefault();
    editor.putBox(index, corners);
  };
  Object.assign(element, { tabIndex: 0, role: "group", ariaLabel: `Box ${label}`, onkeydown, onfocus: () => editor.select(index) });
  return editor.paint(keyed(element, `box ${index}`), object.class, index);
}

async function changeMask(editor, down, sheet) {
  const { selected, objects: { [selected]: object }, photo, tool } = editor;
  if (!object) throw new Error("Select an object in the list first, and then draw around the area.");
  const ring = await drawRing(down, sheet, photo);
  if (ring?.length > 2) editor.put(selected, { class: object.class, ...(await editor.maskFor(object, { ring, cut: tool === "cut" })) });
}

async function changeBox(editor, down, sheet) {
  const { photo, objects, tool, review } = editor;
  const element = !tool && !down.shiftKey && down.target.closest(".box[data-object]");
  const index = element ? Number(element.dataset.object) : -1;
  editor.select(index);
  if (element) editor.focus = `box ${index}`;
  const corners = element
    ? await dragBox(down, sheet, photo, element, objects[index].box)
    : await drawBox(down, sheet, photo, editor.paint(box([0, 0, 0, 0], photo), review.newClass));
  if (corners) editor.putBox(index, corners);
}

export function sheetOf(editor) {
  const { photo, objects, tool, zoom } = editor;
  for (const [name, value] of Object.entries(zoom ?? { scale: 1, left: 0, top: 0 })) $("review-stage").style.setProperty(`--${name}`, value);
  const onpointerdown = handler(async (down) => {
    if (down.button || !down.isPrimary || editor.isDragging) return;
    down.preventDefault(); // No text is selected, and the focus is set here.
    $("question").focus({ preventScroll: true });
    editor.isDragging = true;
    const change = tool === "add" || tool === "cut" ? changeMask : changeBox;
    await change(editor, down, down.currentTarget).finally(() => editor.set({ isDragging: false }));
  });
  const masks = objects.map((each, index) => each.mask && editor.paint(maskOf(each, photo), each.class, index));
  const boxes = objects.map((each, index) => boxOf(editor, each, index));
  const sheet = make("div", { className: `sheet ${tool && "drawing"} ${zoom ? "zoomed" : ""}`, onpointerdown }, ...masks, ...flagMarks(photo, objects), ...boxes);
  // Chromium takes a quick drag for a fling, and would spend the next tap on stopping it.
  sheet.addEventListener("touchmove", (event) => event.touches.length === 1 && event.preventDefault(), { passive: false });
  return sheet;
}
