// Turns the mouse, a finger and the arrow keys into boxes and rings, in pixels of the photo.
import { place } from "./common.js";
import { overlay } from "./masks.js";

/** In pixels of the screen. Less is a click. */
const LEAST_DRAG = 5;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
export const HANDLES = ["nw", "ne", "sw", "se"];

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** The box between two points: whole pixels, within the photo, and at least one wide. */
function between([xa, ya], [xb, yb], { width, height }) {
  const span = (a, b, most) => {
    const start = clamp(Math.round(Math.min(a, b)), 0, most - 1);
    return [start, clamp(Math.round(Math.max(a, b)), start + 1, most)];
  };
  const [[x1, x2], [y1, y2]] = [span(xa, xb, width), span(ya, yb, height)];
  return [x1, y1, x2, y2];
}

function moved([x1, y1, x2, y2], [dx, dy], size) {
  [dx, dy] = [clamp(Math.round(dx), -x1, size.width - x2), clamp(Math.round(dy), -y1, size.height - y2)];
  return between([x1 + dx, y1 + dy], [x2 + dx, y2 + dy], size);
}

function resized([x1, y1, x2, y2], handle, [dx, dy], size) {
  const by = (side, distance) => (handle.includes(side) ? distance : 0);
  return between([x1 + by("w", dx), y1 + by("n", dy)], [x2 + by("e", dx), y2 + by("s", dy)], size);
}

/** The box after an arrow key: moved by `step`, or with Shift resized. Undefined for any other key. */
export function nudged(box, { key, shiftKey }, step, size) {
  const by = ARROWS[key]?.map((each) => each * step);
  return by && (shiftKey ? resized(box, "se", by, size) : moved(box, by, size));
}

/**
 * Follows a pointer from its `down` on `sheet`, which covers the photo, and calls `show` with the
 * points so far. Gives the last thing that `show` gave, or null after a click or a cancelled drag.
 */
function drag(down, sheet, size, show) {
  const frame = sheet.getBoundingClientRect();
  const at = ({ clientX, clientY }) => [((clientX - frame.left) / frame.width) * size.width, ((clientY - frame.top) / frame.height) * size.height];
  const [points, listening] = [[at(down)], new AbortController()];
  let result = null;
  return new Promise((resolve) => {
    const on = (type, work) => addEventListener(type, (event) => event.pointerId === down.pointerId && work(event), listening);
    on("pointermove", (event) => {
      points.push(at(event));
      if (result || Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) >= LEAST_DRAG) result = show(points);
    });
    on("pointerup", () => resolve(result));
    on("pointercancel", () => resolve(null));
  }).finally(() => listening.abort());
}

/** Moves the `element` that shows a box, or resizes it if the drag began on one of its handles. */
export function dragBox(down, sheet, size, element, box) {
  const { handle } = down.target.dataset;
  return drag(down, sheet, size, (points) => {
    const by = points.at(-1).map((value, axis) => value - points[0][axis]);
    const now = handle ? resized(box, handle, by, size) : moved(box, by, size);
    place(element, now, size);
    return now;
  });
}

export function drawBox(down, sheet, size, element) {
  return drag(down, sheet, size, (points) => {
    const now = between(points[0], points.at(-1), size);
    sheet.append(place(element, now, size));
    return now;
  });
}

export function drawRing(down, sheet, size) {
  const trace = overlay("", size, "ring");
  return drag(down, sheet, size, (points) => {
    const ring = points.map(([x, y]) => [clamp(x, 0, size.width), clamp(y, 0, size.height)]);
    sheet.appendChild(trace).firstChild.setAttribute("d", `M${ring.join("L")}z`);
    return ring;
  });
}
