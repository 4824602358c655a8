// What an answer's verdict is called.
import { make } from "./common.js";

const OF_A_THING = { found: "Found", absent: "Not there", unsure: "Not sure" };
const OF_A_STATEMENT = { found: "True", absent: "False", unsure: "Not sure" };

/** A caption, or a phrase such as "no people", is true or false: there is nothing to find. */
export const verdictName = (answer) => (answer.is_statement ? OF_A_STATEMENT : OF_A_THING)[answer.verdict];

export function verdictLine(answer, ...notes) {
  const rest = [...notes, answer.score?.toFixed(2)].filter(Boolean).join(" · ");
  return make("div", { className: `verdict ${answer.verdict}` }, make("span", {}, verdictName(answer)), rest);
}
