// A photo on the Ask page: its boxes, and each word's heat map.
import { $, api, box, make, replaceMarks, setStage, verdictLine } from "./common.js";

const stage = $("ask-stage");

function draw(answer) {
  const marks = answer.matches.map((match) => box(match.box, answer, match.score.toFixed(2)));
  // The closest candidate means something only if the noun itself was there.
  const nearly = answer.verdict === "unsure" || answer.evidence.some((word) => word.holds);
  if (!marks.length && nearly) marks.push(box(answer.closest, answer, "closest", "closest"));
  replaceMarks(stage, ...marks, answer.verdict === "absent" && make("div", { className: "stamp" }, "Not there"));
}

function word(part, answer, note, choose) {
  if (part.state === "plain") return part.text;
  const state = { holds: "holds", false: "is false", doubtful: "is doubtful" }[part.state];
  const details = state ? `${state} (${part.score.toFixed(2)})` : "was not checked";
  const show = () => {
    choose();
    const read = part.read_as ? `, read as “${part.read_as}”,` : "";
    note.textContent = `“${part.text}”${read} ${details}${part.seen ? `; it looks like: ${part.seen}` : ""}`;
    if (part.map) stage.firstChild.after(make("img", { className: "heat", src: part.map, alt: "" }));
  };
  const hide = () => {
    note.textContent = answer.reason;
    stage.querySelector(".heat")?.remove();
  };
  const events = { onmouseenter: show, onfocus: show, onmouseleave: hide, onblur: hide };
  const onclick = (event) => event.stopPropagation();
  return make("span", { className: `word ${part.state}`, tabIndex: 0, onclick, ...events }, part.text);
}

/** `send` makes the server keep the Scene, and is called again if it has been pushed out. */
export async function openPhoto(send) {
  let scene = await send();
  return {
    hint: "Point at a word to see where it is true.",
    show: () => setStage(stage, scene, make("img", { src: `/v1/scenes/${scene.id}/picture`, alt: "The photo" })),
    async ask(phrase, choose) {
      const find = () => api(`scenes/${scene.id}/find`, { body: { phrase } });
      const answer = await find().catch(async (error) => {
        if (error.status !== 404) throw error;
        scene = await send();
        return find();
      });
      const note = make("p", { className: "quiet" }, answer.reason);
      const words = answer.parts.map((part) => word(part, answer, note, choose));
      const content = [verdictLine(answer), make("p", { className: "phrase" }, ...words), note];
      return { content, draw: () => draw(answer) };
    },
  };
}
