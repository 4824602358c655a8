// A review's cards, as review.js describes a kind: yes or no for a phrase, or all of a photo's words.
import { box, make } from "./common.js";
import { keyButton, keyed } from "./keys.js";

const WORD_KEYS = "QWERTYIOPASDFGHJKLZXCVBNM"; // U undoes.
const QUESTIONS = {
  box: ["Is this in the photo?", "Yes, in each box", "No, nowhere in it"],
  caption: ["Could this describe something in the photo?", "Still plausible", "Truly false"],
};
const NO_EDITOR = "To correct the boxes one by one, run veriground label again with this review, and restart the server.";
const NO_CAPTIONS = "Run counterfactuals with --mined again to see the captions here.";

const quiet = (text) => text && make("p", { className: "quiet" }, text);
const choices = (...buttons) => make("div", { className: "choices" }, ...buttons);

function phrasePanel(card, desk) {
  const [[phrase, present]] = Object.entries(card.present);
  const [question, yes, no] = QUESTIONS[card.kind];
  const answer = (value) => (event) => desk.answer(event, { present: { [phrase]: value } }, value === null);
  const button = (key, label, value) => keyButton(key, label, answer(value), { ariaPressed: String(present === value), disabled: !!card.error });
  return [
    quiet(question),
    make("p", { className: "phrase" }, phrase),
    quiet(card.original && `Made from: ${card.original}`),
    choices(button("Y", yes, true), button("N", no, false), present !== null && keyed(make("button", { onclick: answer(null) }, "Clear"), "clear")),
    quiet(card.kind === "box" && NO_EDITOR),
  ];
}

/** Every word that the card lists or the reviewer has marked, as true or false. */
const verdicts = (listed, marked) => Object.fromEntries([...listed, ...marked].map((word) => [word, marked.includes(word)]));
const markedOn = (card) => Object.keys(card.present).filter((word) => card.present[word]).sort();

function wordsPanel(card, desk) {
  const [keys, marked] = [[...WORD_KEYS], desk.value];
  const toggle = (word) => {
    const others = marked.filter((each) => each !== word);
    const onclick = () => desk.edit(marked.includes(word) ? others : [...others, word].sort());
    return keyButton(keys.shift(), word, onclick, { ariaPressed: String(marked.includes(word)) });
  };
  const confirm = (event) => desk.answer(event, { present: verdicts(Object.keys(card.present), marked) });
  return [
    make("ul", { className: "captions", ariaLabel: "The photo's captions" }, ...card.captions.map((text) => make("li", {}, text))),
    quiet(!card.captions.length && NO_CAPTIONS),
    quiet("Mark every word that is true of someone, or of what they wear. A caption that says it of anything else is kept."),
    ...card.groups.map((words) => choices(...words.map(toggle))),
    choices(keyButton("Enter", "These are all", confirm, { className: "main", disabled: !!card.error })),
  ];
}

export const cards = {
  route: "reviews",
  saved: markedOn,
  undoing(card, { present }) {
    const before = card.kind === "words" ? verdicts(Object.keys(present), markedOn(card)) : card.present;
    return { present: before, confirmed: card.state === "answered" };
  },
  view: (card, desk) => ({
    render: () => ({
      marks: card.error ? [] : card.boxes.map((each) => box(each, card)),
      panel: (card.kind === "words" ? wordsPanel : phrasePanel)(card, desk),
    }),
  }),
};
