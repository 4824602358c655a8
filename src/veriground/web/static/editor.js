// The editor of all of a photo's boxes and masks, as review.js describes a kind.
// Its value is the list of objects. An edit makes a new list, so that Undo has the old one.
import { $, api, box, counted, handler, make, showError } from "./common.js";
import { flaggedIndex, flagList, flagMarks } from "./flags.js";
import { dragBox, drawBox, drawRing, HANDLES, nudged } from "./gestures.js";
import { keyButton, keyed } from "./keys.js";
import { maskOf } from "./masks.js";

const COLOURS = ["#2ee66b", "#38bdf8", "#facc15", "#e879f9", "#fb923c", "#5eead4", "#fda4af", "#c4b5fd"];
const STATES = { decided: "Decided and saved.", excluded: "Left out of the data set. Saving puts it back.", sure: "The model was sure of all this." };
/** Milliseconds after the last change to a box until its mask is asked for. */
const PAUSE = 400;
const ARROW_STEPS = 200;
const MOST_ZOOM = 8;
let newClass = null;

const choices = (...controls) => make("div", { className: "choices" }, ...controls);

class Editor {
  /** The index of the selected object, or -1. */
  selected = -1;
  /** What a drag does: "" moves or draws, "box" only draws, and "add" and "cut" change the mask. */
  tool = "";
  zoom = null;
  #focus = null;
  #timer = null;

  constructor(photo, desk) {
    Object.assign(this, { photo, desk, classes: desk.review.classes });
    if (!this.classes.includes(newClass)) newClass = this.classes[0];
  }

  get objects() { return this.desk.value; }

  /** Puts an object in place of the one at `index`, adds it (-1), or deletes that one (null). */
  put(index, object) {
    const objects = [...this.objects];
    if (index < 0) index = objects.length;
    objects.splice(index, 1, ...(object ? [{ ...object, unsure: false }] : []));
    this.selected = object ? index : -1;
    this.desk.edit(objects);
  }

  /** A box that is new or has changed needs a new mask. */
  putBox(index, corners, name = this.objects[index]?.class ?? newClass) {
    const old = this.objects[index];
    const isSame = String(old?.box) === String(corners);
    [this.tool, this.#focus] = ["", `box ${old ? index : this.objects.length}`];
    this.put(index, isSame ? { ...old, class: name } : { class: name, box: corners, needsMask: this.desk.review.masks });
  }

  mask({ box, mask }, change) {
    return api(`${this.desk.address}/mask`, { body: { item: this.photo.item, box, mask, ...change } });
  }

  /** The mask follows from the box, so it joins the object itself, and is no step for Undo. */
  outlineSoon() {
    clearTimeout(this.#timer);
    const object = this.objects.find((each) => each.needsMask);
    const outline = async () => {
      if (object === this.outlining) return;
      this.outlining = object;
      const found = await this.mask(object).catch((error) => showError(`No mask was made: ${error.message}`, "review"));
      Object.assign(object, { mask: found?.mask, needsMask: false });
      if (!this.isDragging) this.desk.redraw();
    };
    if (object) this.#timer = setTimeout(outline, PAUSE);
  }

  select(index) {
    this.selected = index;
    for (const each of $("review").querySelectorAll("[data-object]")) each.classList.toggle("selected", each.dataset.object === String(index));
  }

  async press(down) {
    const [sheet, { photo, tool }] = [down.currentTarget, this];
    const element = !tool && !down.shiftKey && down.target.closest(".box[data-object]");
    if (tool === "add" || tool === "cut") {
      const [index, object] = [this.selected, this.objects[this.selected]];
      if (!object) throw new Error("Select an object in the list first, and then draw around the area.");
      const ring = await drawRing(down, sheet, photo);
      if (ring?.length > 2) this.put(index, { class: object.class, ...(await this.mask(object, { ring, cut: tool === "cut" })) });
      return;
    }
    const index = element ? Number(element.dataset.object) : -1;
    this.select(index);
    const corners = await (element ? dragBox(down, sheet, photo, element, this.objects[index].box) : drawBox(down, sheet, photo, this.paint(box([0, 0, 0, 0], photo), newClass)));
    if (corners) this.putBox(index, corners);
    else if (element) this.#focus = `box ${index}`;
  }

  paint(element, name, index) {
    element.style.setProperty("--colour", COLOURS[this.classes.indexOf(name) % COLOURS.length]);
    if (index !== undefined) element.dataset.object = index;
    element.classList.toggle("selected", index === this.selected);
    return element;
  }

  boxOf(object, index) {
    const label = `${index + 1} ${object.class}${object.unsure ? "?" : ""}`;
    const element = keyed(box(object.box, this.photo, label, object.unsure ? "unsure" : ""), `box ${index}`);
    for (const handle of HANDLES) element.appendChild(make("i")).dataset.handle = handle;
    const [x1, y1, x2, y2] = object.box;
    element.classList.toggle("low", y1 > this.photo.height / 12); // There is room for its label above it.
    // A small box lies over a large one, so that each can be reached.
    element.style.zIndex = Math.round(1000 * (1 - ((x2 - x1) * (y2 - y1)) / (this.photo.width * this.photo.height)));
    element.onfocus = () => this.select(index);
    element.onkeydown = (event) => {
      const step = Math.ceil(Math.max(this.photo.width, this.photo.height) / ARROW_STEPS / (this.zoom?.scale ?? 1));
      const corners = nudged(object.box, event, step, this.photo);
      if (corners) event.preventDefault(), this.putBox(index, corners);
    };
    return this.paint(Object.assign(element, { tabIndex: 0, role: "group", ariaLabel: `Box ${label}` }), object.class, index);
  }

  sheet() {
    const masks = this.objects.map((each, index) => [maskOf(each, this.photo), each.class, index]).filter(([mask]) => mask);
    const marks = [...masks.map((each) => this.paint(...each)), ...flagMarks(this.photo, this.objects), ...this.objects.map(this.boxOf, this)];
    const onpointerdown = handler(async (down) => {
      if (down.button || !down.isPrimary) return;
      down.preventDefault(); // No text is selected, and the focus is set here.
      this.isDragging = true;
      $("question").focus({ preventScroll: true });
      await this.press(down).finally(() => ((this.isDragging = false), this.desk.redraw()));
    });
    return make("div", { className: `sheet ${this.tool && "drawing"}`, onpointerdown }, ...marks);
  }

  classChoice(chosen, ariaLabel, choose) {
    const options = this.classes.map((name) => make("option", { value: name, selected: name === chosen }, name));
    return keyed(make("select", { ariaLabel, onchange: ({ target }) => choose(target.value) }, ...options), ariaLabel);
  }

  row(object, index) {
    const button = (label, becomes) => keyed(make("button", { onclick: ({ detail }) => detail > 1 || this.put(index, becomes), ariaLabel: `${label} ${index + 1}` }, label), `${label} ${index}`);
    const isFlagged = this.photo.flags.some((flag) => flaggedIndex(flag, this.objects) === index);
    const note = object.needsMask ? "outlining…" : isFlagged ? "flagged" : object.unsure ? `unsure, ${object.score.toFixed(2)}` : "";
    const classes = this.classChoice(object.class, `Class of ${index + 1}`, (name) => this.put(index, { ...object, class: name }));
    const row = make("li", {}, make("b", {}, String(index + 1)), classes, make("span", { className: "quiet" }, note), object.unsure && button("Accept", object), button("Delete", null));
    for (const type of ["focusin", "click"]) row.addEventListener(type, () => this.select(index), true);
    return this.paint(row, object.class, index);
  }

  /** Each button says just what will be exported. */
  verdicts() {
    const { objects, desk } = this;
    const sure = objects.filter((each) => !each.unsure);
    const disabled = !!this.photo.error || objects.some((each) => each.needsMask);
    const save = (key, label, kept, className) => keyButton(key, label, (event) => desk.answer(event, { objects: kept.map(({ score, unsure, needsMask, ...rest }) => rest) }), { disabled, className });
    const all = objects.length ? `Save ${objects.length > 1 ? "all " : ""}${counted(objects.length, "object")}` : "Save as empty";
    return choices(
      save("Y", all, objects, "main"),
      sure.length < objects.length && save("N", sure.length ? `Save without the ${objects.length - sure.length} unsure` : "Save as empty", sure, ""),
      keyButton("X", "Leave photo out", (event) => desk.answer(event, { excluded: true })));
  }

  /** Enlarges the selected object or the photo's middle, or shows the whole photo again. */
  toggleZoom() {
    const { width, height } = this.photo;
    const [x1, y1, x2, y2] = this.objects[this.selected]?.box ?? [0.375 * width, 0.375 * height, 0.625 * width, 0.625 * height];
    const scale = Math.min(Math.max(Math.min(width / (x2 - x1), height / (y2 - y1)) / 2, 1.5), MOST_ZOOM);
    const shift = (middle) => Math.min(Math.max(0.5 - middle * scale, 1 - scale), 0);
    this.zoom = this.zoom ? null : { scale, left: shift((x1 + x2) / 2 / width), top: shift((y1 + y2) / 2 / height) };
    this.desk.redraw();
  }

  tools() {
    const { width, height } = this.photo;
    const toggle = (name) => () => ((this.tool = this.tool === name ? "" : name), this.desk.redraw());
    const tool = (key, label, name, onclick = toggle(name)) => keyButton(key, label, onclick, { ariaPressed: String(this.tool === name) });
    // With no pointer to draw it, a new box starts in the middle.
    const middle = [0.4 * width, 0.4 * height, 0.6 * width + 1, 0.6 * height + 1].map(Math.floor);
    const newBox = ({ detail }) => (detail ? toggle("box")() : this.putBox(-1, middle));
    const masks = this.desk.review.masks ? [tool("M", "Add to mask", "add"), tool("C", "Cut from mask", "cut")] : [];
    const zoom = keyButton("Z", "Zoom", () => this.toggleZoom(), { ariaPressed: String(!!this.zoom) });
    return choices(tool("B", "New box", "box", newBox), this.classChoice(newClass, "Class of new boxes", (name) => (newClass = name)), zoom, ...masks);
  }

  keys() {
    const change = (becomes) => () => this.objects[this.selected] && this.put(this.selected, becomes(this.objects[this.selected]));
    const setClass = (name) => () => (this.selected < 0 ? ((newClass = name), this.desk.redraw()) : change((old) => ({ ...old, class: name }))());
    const escape = () => (([this.selected, this.tool, this.#focus] = [-1, "", "none"]), this.desk.redraw());
    const digits = this.classes.slice(0, 9).map((name, number) => [number + 1, setClass(name)]);
    return { a: change((old) => old), delete: change(() => null), backspace: change(() => null), escape, ...Object.fromEntries(digits) };
  }

  render() {
    const [{ photo, objects }, focus] = [this, this.#focus];
    this.#focus = null;
    for (const [name, whole] of Object.entries({ scale: 1, left: 0, top: 0 })) $("review-stage").style.setProperty(`--${name}`, this.zoom?.[name] ?? whole);
    if (photo.error) return { marks: [], panel: [this.verdicts()] };
    this.outlineSoon();
    const apply = (index, suggestion) => (suggestion ? this.putBox(index, suggestion.box, suggestion.class) : this.put(index, null));
    const panel = [
      this.verdicts(),
      STATES[photo.state] && make("p", { className: "quiet" }, STATES[photo.state]),
      flagList(photo, objects, apply),
      this.tools(),
      make("ul", { className: "objects", ariaLabel: "Objects" }, ...objects.map(this.row, this)),
    ];
    return { marks: [this.sheet()], panel, keys: this.keys(), focus };
  }
}

export const editor = {
  route: "labels",
  saved: (photo) => photo.objects.map(({ polygons, ...object }) => object),
  undoing: () => ({ objects: null }),
  view: (photo, desk) => new Editor(photo, desk),
};
