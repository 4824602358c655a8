// The editor of all of a photo's boxes and masks, as review.js describes a kind.
// Its value is the list of objects. An edit makes a new list, so that Undo has the old one.
// sheet.js shows the objects on the photo, and panel.js lists them beside it.
import { $, api, showError } from "./common.js";
import { panelOf } from "./panel.js";
import { sheetOf } from "./sheet.js";

const COLOURS = ["#2ee66b", "#38bdf8", "#facc15", "#e879f9", "#fb923c", "#5eead4", "#fda4af", "#c4b5fd"];
/** Milliseconds after the last change to a box until its mask is asked for. */
const PAUSE = 400;
const MOST_ZOOM = 8;

class Editor {
  /** The index of the selected object, or -1. */
  selected = -1;
  /** What a drag does: "" moves or draws, "box" only draws, and "add" and "cut" change the mask. */
  tool = "";
  /** { scale, left, top }, in widths and heights of the stage, or null for the whole photo. */
  zoom = null;
  /** The key of the control that is to get the focus when all are made anew. */
  focus = null;
  isDragging = false;
  #timer = null;
  #outlining = null;

  constructor(photo, desk) {
    Object.assign(this, { photo, desk, review: desk.review });
    this.review.newClass ??= this.review.classes[0];
  }

  get objects() { return this.desk.value; }

  /** Changes how the editor stands, not its objects. */
  set(changes) {
    Object.assign(this, changes);
    this.desk.redraw();
  }

  /** Marks the elements that are there, so that a drag or a click on one can go on. */
  select(index) {
    this.selected = index;
    for (const each of $("review").querySelectorAll("[data-object]")) each.classList.toggle("selected", each.dataset.object === String(index));
  }

  /** Gives an element a class's colour, and ties it to the object at `index`, if there is one. */
  paint(element, name, index) {
    element.style.setProperty("--colour", COLOURS[this.review.classes.indexOf(name) % COLOURS.length]);
    if (index !== undefined) element.dataset.object = index;
    element.classList.toggle("selected", index === this.selected);
    return element;
  }

  /** Accepts an object in place of the one at `index`, adds it (-1), or deletes that one (null). */
  put(index, object) {
    const at = index < 0 ? this.objects.length : index;
    this.selected = object ? at : -1;
    this.desk.edit(this.objects.toSpliced(at, 1, ...(object ? [{ ...object, unsure: false }] : [])));
  }

  /** A box that is new or has changed needs a new mask. */
  putBox(index, box, name = this.objects[index]?.class ?? this.review.newClass) {
    const old = this.objects[index];
    const shape = String(old?.box) === String(box) ? old : { box, needsMask: this.review.masks };
    [this.tool, this.focus] = ["", `box ${old ? index : this.objects.length}`];
    this.put(index, { ...shape, class: name });
  }

  /** The server's new { box, mask }: the model's outline, or with a `ring` the mask so changed. */
  maskFor({ box, mask }, { ring, cut } = {}) {
    return api(`${this.desk.address}/mask`, { body: { item: this.photo.item, box, mask, ring, cut } });
  }

  /** The mask follows from the box, so it joins the object itself, and is no step for Undo. */
  async #outline(object) {
    this.#outlining = object;
    const found = await this.maskFor(object).catch((error) => showError(`No mask was made: ${error.message}`, "review"));
    Object.assign(object, { mask: found?.mask, needsMask: false });
    if (!this.isDragging) this.desk.redraw();
  }

  /** Enlarges the selected object or the photo's middle, or shows the whole photo again. */
  toggleZoom() {
    const { width, height } = this.photo;
    const [x1, y1, x2, y2] = this.objects[this.selected]?.box ?? [0.375 * width, 0.375 * height, 0.625 * width, 0.625 * height];
    const scale = Math.min(Math.max(Math.min(width / (x2 - x1), height / (y2 - y1)) / 2, 1.5), MOST_ZOOM);
    const shift = (middle) => Math.min(Math.max(0.5 - middle * scale, 1 - scale), 0);
    this.set({ zoom: this.zoom ? null : { scale, left: shift((x1 + x2) / 2 / width), top: shift((y1 + y2) / 2 / height) } });
  }

  #keys() {
    const change = (changes) => () => this.selected >= 0 && this.put(this.selected, changes && { ...this.objects[this.selected], ...changes });
    const setClass = (name) => () => {
      if (this.selected >= 0) return change({ class: name })();
      this.review.newClass = name;
      this.desk.redraw();
    };
    return {
      a: change({}),
      delete: change(null),
      backspace: change(null),
      escape: () => this.set({ selected: -1, tool: "", focus: "question" }),
      ...Object.fromEntries(this.review.classes.slice(0, 9).map((name, number) => [number + 1, setClass(name)])),
    };
  }

  render() {
    const { focus } = this;
    this.focus = null;
    if (this.selected >= this.objects.length) this.selected = -1;
    if (this.photo.error) return { marks: [], panel: panelOf(this).slice(0, 1) };
    clearTimeout(this.#timer);
    const bare = this.objects.find((each) => each.needsMask);
    if (bare && bare !== this.#outlining) this.#timer = setTimeout(() => this.#outline(bare), PAUSE);
    return { marks: [sheetOf(this)], panel: panelOf(this), keys: this.#keys(), focus };
  }
}

export const editor = {
  route: "labels",
  saved: (photo) => photo.objects.map(({ polygons, ...object }) => object),
  undoing: () => ({ objects: null }),
  view: (photo, desk) => new Editor(photo, desk),
};
