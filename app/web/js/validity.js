// A browser words its complaints about a form in its own language. These are in the page's.

import { figure, t } from "./text.js";

/** @type {Set<HTMLInputElement>} */
const worded = new Set();

/** @param {HTMLInputElement} box */
function complaint({ validity, min, max, type }) {
  if (validity.valueMissing) return t("invalid.missing");
  if (type === "number" && validity.rangeUnderflow) return t("invalid.low", { n: figure(Number(min)) });
  if (type === "number" && validity.rangeOverflow) return t("invalid.high", { n: figure(Number(max)) });
  return t(type === "number" && validity.stepMismatch ? "invalid.whole" : "invalid.other");
}

/** @param {Event} event */
function word(event) {
  const box = /** @type {HTMLInputElement} */ (event.target);
  if (box.validity.customError) return;
  box.setCustomValidity(complaint(box));
  worded.add(box);
}

/** A box with a message of ours stays invalid, so the message goes before the form can be sent again. */
function forget() {
  for (const box of worded) box.setCustomValidity("");
  worded.clear();
}

export function translateComplaints() {
  document.addEventListener("invalid", word, true);
  for (const type of ["input", "click", "keydown"]) document.addEventListener(type, forget, true);
}
