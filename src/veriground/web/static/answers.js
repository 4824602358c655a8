// The list of answers about one photo or clip. The chosen one is drawn, and can be saved.
import { $, make } from "./common.js";
import { offerFiles } from "./saving.js";

export class Answers {
  #cards = new Map();
  #chosen = null;

  /** Lists the answers that the record has already. `onchange` is called when it needs keeping. */
  constructor(record, subject, onchange) {
    Object.assign(this, { record, subject, onchange });
    Answers.clear();
    for (const asked of record.answers) this.#list(asked);
    if (record.answers.length) this.#choose(record.answers[record.chosen]);
  }

  static clear() {
    $("answers").replaceChildren();
    offerFiles({});
  }

  #list(asked) {
    const view = this.subject.view(asked, { redraw: () => this.#cards.get(this.#chosen).view.draw() });
    const card = make("div", { className: "card", tabIndex: 0, role: "listitem" }, ...view.content);
    const choose = ({ target }) => (asked !== this.#chosen || !target.matches(".word, .timeline")) && this.#choose(asked);
    // Captured, so that what a word or a timeline shows is drawn after the answer itself.
    for (const type of ["focus", "click"]) card.addEventListener(type, choose, true);
    this.#cards.set(asked, { card, view });
    $("answers").prepend(card);
  }

  #choose(asked) {
    this.#cards.get(asked).view.draw();
    if (asked === this.#chosen) return;
    [this.#chosen, this.record.chosen] = [asked, this.record.answers.indexOf(asked)];
    for (const [each, { card }] of this.#cards) card.classList.toggle("chosen", each === asked);
    offerFiles(this.subject.files(asked), this.record.name, asked.question.phrase);
    this.onchange();
  }

  /** Chooses the answer to this very question and scrolls to it. False if there is none. */
  reveal(question) {
    const asked = this.record.answers.find((each) => JSON.stringify(each.question) === JSON.stringify(question));
    if (!asked) return false;
    this.#choose(asked);
    this.#cards.get(asked).card.scrollIntoView({ block: "nearest" });
    return true;
  }

  /** It is kept before it is shown, so that a reload never loses what was on the page. */
  async add(question, answer, signal) {
    const asked = { question, answer };
    this.record.chosen = this.record.answers.push(asked) - 1;
    await this.onchange();
    if (signal.aborted) return;
    this.#list(asked);
    this.reveal(question);
  }
}
