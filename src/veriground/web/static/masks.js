// Shows a mask, given in COCO's compressed run-length encoding, over a stage.

const SVG = "http://www.w3.org/2000/svg";

/** Each length is written five bits a character, as a change from the last but one. */
function runLengths(counts) {
  const runs = [];
  let [value, unit] = [0, 1];
  for (const character of counts) {
    const code = character.charCodeAt(0) - 48;
    [value, unit] = [value + (code & 31) * unit, unit * 32];
    if (code & 32) continue;
    runs.push(value - (code & 16 ? unit : 0) + (runs.length > 2 ? runs.at(-2) : 0));
    [value, unit] = [0, 1];
  }
  return runs;
}

/** A strip for each run of pixels. Runs go down each column in turn, and start outside the mask. */
function strips({ size: [height], counts }) {
  let [path, at] = ["", 0];
  runLengths(counts).forEach((run, number) => {
    const end = at + run;
    while (number % 2 && at < end) {
      const length = Math.min(end - at, height - (at % height));
      path += `M${Math.floor(at / height)} ${at % height}h1v${length}h-1z`;
      at += length;
    }
    at = end;
  });
  return path;
}

/** An SVG path, in pixels of the picture, that covers a stage. */
export function overlay(path, { width, height }, kind) {
  const svg = document.createElementNS(SVG, "svg");
  const attributes = { class: kind, viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none" };
  for (const [name, value] of Object.entries(attributes)) svg.setAttribute(name, value);
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", path);
  return svg;
}

/** The mask of a match or an object, if it has one. */
export const maskOf = ({ mask }, size) => mask && overlay(strips(mask), size, "mask");
