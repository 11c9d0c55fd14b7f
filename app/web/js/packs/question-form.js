// The form of one question, and its preview.

import { address } from "../api.js";
import { h } from "../dom.js";
import { withFormulas } from "../formulas.js";
import { create } from "../host/key.js";
import { icon } from "../icons.js";
import { t } from "../text.js";
import { checkbox, field } from "../widgets.js";

/** @import { Typed } from "./draft.js" */
/** @typedef {(fields: Partial<Typed>) => void} Change */

const LETTERS = "ABCDEF";
const SAMPLE_FORMULA = String.raw`\frac{1}{2}`;

/** @type {HTMLInputElement | HTMLTextAreaElement | null} */
let lastBox = null;

/** Props for a box that may hold formulas. */
function prose(value, maxlength, set) {
  return { value, maxlength, dir: "auto", oninput: (event) => set(event.target.value), onfocus: (event) => (lastBox = event.target) };
}

/** Make a formula of what is selected in the box that was used last, or put a sample there. */
function insertFormula(event) {
  const box = lastBox?.isConnected ? lastBox : event.target.closest(".question-form").querySelector("textarea");
  const { selectionStart: start, selectionEnd: end } = box;
  const formula = box.value.slice(start, end) || SAMPLE_FORMULA;
  box.setRangeText(`\\(${formula}\\)`, start, end);
  box.setSelectionRange(start + 2, start + 2 + formula.length);
  box.dispatchEvent(new Event("input", { bubbles: true }));
  box.focus();
}

/**
 * @param {Typed} typed
 * @param {Change} change
 */
function optionFields({ options, answer }, change) {
  const line = (text, index) => {
    const letter = LETTERS[index];
    const set = (value) => change({ options: options.map((each, place) => (place === index ? value : each)) });
    const right = { type: "radio", name: "answer", checked: answer === index, oninput: () => change({ answer: index }) };
    return h(
      "div.option-line",
      h("label.check", h("input", { ...right, "aria-label": t("editor.is_right", { letter }) }), h("strong", letter)),
      h("input", { ...prose(text, 500, set), autocomplete: "off", "aria-label": t("editor.option", { letter }) }),
    );
  };
  const another = () => change({ options: [...options, ""] });
  return h(
    "fieldset.stack.tight",
    h("legend", t("editor.options")),
    options.map(line),
    h(
      "div.row",
      options.length < LETTERS.length && h("button.small", { type: "button", onclick: another }, icon("plus"), t("editor.add_option")),
      h("button.small", { type: "button", onclick: insertFormula }, t("editor.formula")),
    ),
    h("p.note", t("editor.formula.hint")),
  );
}

/**
 * @param {Typed} typed
 * @param {Change} change
 * @param {(work: () => Promise<void>) => Promise<void>} whileBusy
 */
function pictureFields({ image, image_alt }, change, whileBusy) {
  const upload = ({ target }) =>
    whileBusy(async () => {
      if (target.files.length === 0) return;
      const picture = new Blob([await target.files[0].arrayBuffer()]);
      target.value = ""; // so that the same file can be chosen again
      change({ image: (await create("/v1/media", picture)).url });
    });
  const input = h("input.unseen", { type: "file", accept: "image/png,image/jpeg,image/gif,image/webp", onchange: upload });
  const alt = { value: image_alt, maxlength: 500, oninput: (event) => change({ image_alt: event.target.value }) };
  return [
    h(
      "div.row",
      h("label.button", icon("upload"), image ? t("editor.picture.replace") : t("editor.picture"), input),
      image && h("button.link", { type: "button", onclick: () => change({ image: null }) }, t("editor.picture.remove")),
    ),
    image && field(t("editor.alt"), h("input", alt)),
  ];
}

/**
 * @param {Typed} typed
 * @param {Change} change
 * @param {(work: () => Promise<void>) => Promise<void>} whileBusy Holds back saving while a picture is on its way.
 */
export function questionFields(typed, change, whileBusy) {
  const area = (name) => h("textarea", { ...prose(typed[name], 2000, (value) => change({ [name]: value })), name, rows: 2 });
  const tags = { value: typed.tags.join(","), oninput: (event) => change({ tags: event.target.value.split(",") }) };
  return [
    field(t("editor.text"), area("text")),
    optionFields(typed, change),
    checkbox(t("editor.keep_order"), typed.keep_order, (keep_order) => change({ keep_order })),
    pictureFields(typed, change, whileBusy),
    field(t("editor.explanation"), area("explanation")),
    field(t("editor.tags"), h("input", tags)),
  ];
}

/** @param {Typed} typed */
export function questionPreview({ text, options, answer, explanation, image, image_alt }) {
  const option = (label, index) =>
    label.trim() &&
    h("li", { class: { right: index === answer }, dir: "auto" }, withFormulas(label), index === answer && icon("check", t("right")));
  return h(
    "section.question-preview.stack.tight",
    h("h3", t("upload.preview")),
    h("p.wording", { dir: "auto" }, withFormulas(text)),
    image && h("img", { key: image, src: address(image), alt: image_alt }),
    h("ul.choices", options.map(option)),
    explanation && h("p.note", { dir: "auto" }, withFormulas(explanation)),
  );
}
