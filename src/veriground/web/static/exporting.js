// Has the server write the data set of a review of labels.
import { $, api, counted, make } from "./common.js";
import { Draft } from "./drafts.js";

const NAMES = { coco: "COCO", yolo: "YOLO", "label-studio": "Label Studio", csv: "CSV" };

async function exportSet(review) {
  const [report, unsaved] = [$("export-report"), Draft.count()];
  report.textContent = "Exporting…";
  const body = { review: review.id, format: $("export-format").value || null };
  const { out, summary, notes } = await api(`labels/${review.which}/export`, { body }).finally(() => (report.textContent = ""));
  const warning = unsaved ? [`Not in it: your unsaved changes to ${counted(unsaved, "photo")}.`] : [];
  report.textContent = [`Written to ${out}`, ...warning, ...notes, summary].join("\n");
  report.scrollIntoView({ block: "nearest" });
}

/** `inTurn` runs it after any save that is under way. */
export function offerExport(review, inTurn) {
  [$("export").hidden, $("export-report").textContent] = [!review.formats, ""];
  const options = (review.formats ?? []).map((value) => make("option", { value }, NAMES[value] ?? value));
  $("export-format").replaceChildren(make("option", { value: "" }, "Same format"), ...options);
  $("export-button").onclick = ({ detail }) => detail > 1 || inTurn(() => exportSet(review));
}
