// A reviewer's unsaved changes to one item. They last through a reload, and moving to another item.

const PREFIX = "draft ";

export class Draft {
  #values;

  /** `saved` is the value that the server has. A draft of an older revision is offered through Undo. */
  constructor({ item, revision }, saved) {
    Object.assign(this, { key: PREFIX + item, revision, saved: JSON.stringify(saved) });
    const kept = JSON.parse(sessionStorage.getItem(this.key));
    this.isOverruled = !!kept && kept.revision !== revision;
    this.#values = !kept ? [saved] : this.isOverruled ? [saved, kept.value, saved] : [saved, kept.value];
    this.store();
  }

  /** How many items of any review have unsaved changes in this tab. */
  static count = () => Object.keys(sessionStorage).filter((key) => key.startsWith(PREFIX)).length;

  get value() { return this.#values.at(-1); }

  get canUndo() { return this.#values.length > 1; }

  get #isChanged() { return JSON.stringify(this.value) !== this.saved; }

  get notice() {
    if (this.#isChanged) return "Edits not saved yet";
    return this.isOverruled ? "Undo brings back your edits" : "";
  }

  store() {
    if (this.#isChanged) sessionStorage.setItem(this.key, JSON.stringify({ revision: this.revision, value: this.value }));
    else sessionStorage.removeItem(this.key);
  }

  edit(value) {
    this.#values.push(value);
    this.store();
  }

  undo() {
    this.#values.pop();
    this.isOverruled = false;
    this.store();
  }

  /** For when it has been saved. Gives the values that the edits made, in order. */
  finish() {
    sessionStorage.removeItem(this.key);
    return this.#values.slice(1);
  }
}
