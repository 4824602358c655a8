// The buttons that save an answer's files.
import { $, handler, make } from "./common.js";

const SUFFIXES = { "image/jpeg": "jpg", "image/png": "png", "application/zip": "zip", "text/csv": "csv", "application/json": "json" };

const slug = (text) => (text.match(/[\p{L}\p{N}_]+/gu) ?? []).join("-").slice(0, 50).replace(/-$/, "");

function download(content, stem) {
  const blob = content instanceof Blob ? content : new Blob([`${JSON.stringify(content, null, 1)}\n`], { type: "application/json" });
  const href = URL.createObjectURL(blob);
  make("a", { href, download: `${stem}.${SUFFIXES[blob.type]}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** `files` maps each button's label to a function that gives a Blob, or a value for JSON. */
export function offerFiles(files, name = "", phrase = "") {
  const stem = `${slug(name.split("/").pop().replace(/\.\w+$/, ""))}-${slug(phrase)}`;
  const button = ([label, content]) => {
    const onclick = handler(async ({ target, detail }) => {
      if (target.ariaBusy || detail > 1) return;
      target.ariaBusy = "true";
      try {
        download(await content(), label === "JSON" ? stem : `${stem}-${label.toLowerCase()}`);
      } finally {
        target.ariaBusy = null;
      }
    });
    return make("button", { onclick, ariaLabel: `Save ${label}` }, label);
  };
  const buttons = Object.entries(files).map(button);
  $("saves").replaceChildren(...(buttons.length ? ["Save", ...buttons] : []));
}
