// A photo on the Ask page: its boxes and masks, each word's heat map, and each claim of a caption.
import { $, api, box, counted, make, replaceMarks, setStage, showBlob, upload } from "./common.js";
import { maskOf } from "./masks.js";
import { resending } from "./remote.js";
import { verdictLine, verdictName } from "./verdicts.js";

const stage = $("ask-stage");
const SAYS = { holds: "holds", false: "is false", doubtful: "is doubtful" };
/** Of "dogs" in "no dogs", it would be odd to say that it holds. */
const SAYS_OF_DENIED = { ...SAYS, holds: "agrees with the picture", false: "makes the phrase false" };

const said = (claim) => `“${claim.phrase}”: ${claim.reason}`;

function matchMarks(answer, label) {
  const boxes = answer.matches.map((match) => box(match.box, answer, label ?? match.score.toFixed(2)));
  return [...answer.matches.map((match) => maskOf(match, answer)), ...boxes];
}

function marks(answer) {
  const stamp = answer.verdict === "absent" && make("div", { className: "stamp" }, verdictName(answer));
  if (answer.claims) {
    const matches = new Map(answer.claims.flatMap((claim) => claim.matches).map((match) => [String(match.box), match]));
    return [...matchMarks({ ...answer, matches: [...matches.values()] }, ""), stamp];
  }
  // The closest candidate means something only if the noun itself was there.
  const nearly = answer.verdict === "unsure" || (answer.verdict === "absent" && answer.evidence.some((word) => word.holds));
  return [...matchMarks(answer), nearly && answer.closest && box(answer.closest, answer, "closest", "closest"), stamp];
}

/** A word's heat map under the answer's boxes, with what its colours mean. */
function heatMarks(part, answer) {
  const scale = make("img", { src: answer.scale, alt: "from dark blue to pale yellow" });
  const legend = make("div", { className: "legend" }, make("b", {}, part.text), make("span", {}, "unlikely ", scale, " likely"));
  const boxes = marks({ ...answer, matches: answer.matches.map(({ mask, ...match }) => match) });
  return [make("img", { className: "heat", src: part.map, alt: "" }), ...boxes, legend];
}

/** The `note` and the `marks` that show while a piece of the text is pointed at. */
function detail(part, answer) {
  const claim = answer.claims?.[part.claim];
  if (claim) return { note: said(claim), marks: () => marks({ ...claim, is_statement: true }) };
  const read = part.read_as ? `, read as “${part.read_as}”,` : "";
  const state = (answer.is_statement ? SAYS_OF_DENIED : SAYS)[part.state];
  const says = state ? `${state} (${part.score.toFixed(2)})` : "was not checked";
  const seen = part.module === "writing" ? `; it reads “${part.seen}”` : `; it looks like: ${part.seen}`;
  const note = `“${part.text}”${read} ${says}${part.seen ? seen : ""}`;
  return { note, marks: () => (part.map ? heatMarks(part, answer) : marks(answer)) };
}

function summary({ claims, reason, unchecked }) {
  if (!claims) return reason;
  const withVerdict = (verdict) => claims.filter((claim) => claim.verdict === verdict);
  return [
    ...withVerdict("absent").map(said),
    claims.length ? `Confirmed: ${withVerdict("found").length} of ${counted(claims.length, "claim")}.` : "There is nothing to check.",
    ...(unchecked.length ? [`Not checked: ${unchecked.map((text) => `“${text}”`).join(", ")}.`] : []),
  ].join("\n");
}

function view({ question, answer }, { redraw }) {
  const note = make("p", { className: "quiet" }, summary(answer));
  const piece = (part) => {
    if (part.state === "plain") return part.text;
    const show = () => {
      const shown = detail(part, answer);
      note.style.minHeight = `${note.offsetHeight}px`; // So that nothing moves under the pointer.
      note.textContent = shown.note;
      replaceMarks(stage, ...shown.marks());
    };
    const hide = ({ type, target }) => {
      if (type === "mouseleave" && target === document.activeElement) return; // It was clicked or tapped.
      [note.textContent, note.style.minHeight] = [summary(answer), ""];
      redraw();
    };
    const events = { onmouseenter: show, onfocus: show, onclick: show, onmouseleave: hide, onblur: hide };
    return make("span", { className: `word ${part.state}`, tabIndex: 0, ...events }, part.text);
  };
  const text = make("p", { className: `phrase ${answer.claims ? "caption" : ""}` }, ...answer.parts.map(piece));
  const line = verdictLine(answer, question.thorough && "closer look", question.masks && "masks");
  return { content: [line, text, note], draw: () => replaceMarks(stage, ...marks(answer)) };
}

async function send({ file, entry, remote }) {
  if (file) return upload("scenes", "image", file);
  const scene = await api(`entries/${entry}/scene`, {});
  if (remote && scene.id !== remote.id) throw new Error("This picture is no longer in the server's index.");
  return scene;
}

/** A subject, as ask.js describes it, from a record with a `file` or an index's `entry`. */
export async function openPhoto(record) {
  record.remote ??= await send(record);
  const withScene = resending(record, () => send(record));
  const picture = showBlob(make("img", { alt: "The photo" }), await withScene((id) => api(`scenes/${id}/picture`)));
  return {
    hint: "Point at a word to see where it is true.",
    hasOptions: true,
    show: () => setStage(stage, record.remote, picture),
    close() {},
    ask: (question, { signal }) => withScene((id) => api(`scenes/${id}/find`, { body: question, signal })),
    view,
    files({ question, answer: { parts, scale, is_statement, ...answer } }) {
      const made = (kind) => () => withScene((id) => api(`scenes/${id}/files/${kind}`, { body: question }));
      const named = (each) => ({ ...each, image: record.name });
      const json = named(answer.claims ? { ...answer, claims: answer.claims.map(named) } : answer);
      const hasMatch = (answer.claims ?? [answer]).some((each) => each.matches.length);
      return { Picture: made("picture"), JSON: () => json, ...(hasMatch && { Crops: made("crops"), Masks: made("masks") }) };
    },
  };
}
