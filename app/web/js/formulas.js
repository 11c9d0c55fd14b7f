// Text whose LaTeX is shown as mathematics. The server turns it into MathML, so the page loads no library for it.

import { request } from "./api.js";
import { h, redraw } from "./dom.js";

/** @typedef {string | [string, Record<string, string>, ...unknown[]]} Part Text, or an element as JsonML. */

const MAY_HOLD_FORMULA = /\\[([]|\$\$/;
const TEXTS_PER_REQUEST = 40;
const RETRY_MS = 5000;

/** @type {Map<string, Part[]>} */
const converted = new Map();
/** @type {string[]} */
const wanted = [];

/**
 * The children that show a text. Until the server has answered, its formulas stand as they were written.
 * @param {string} text
 */
export function withFormulas(text) {
  if (!MAY_HOLD_FORMULA.test(text)) return text;
  if (!converted.has(text)) {
    converted.set(text, [text]);
    if (wanted.push(text) === 1) queueMicrotask(convertWanted);
  }
  return converted.get(text)?.map(drawn);
}

function convertWanted() {
  while (wanted.length > 0) void convert(wanted.splice(0, TEXTS_PER_REQUEST));
}

/** @param {string[]} texts */
async function convert(texts) {
  try {
    /** @type {Part[][]} */
    const parts = await request("POST", "/play/formulas", { body: { texts } });
    texts.forEach((text, index) => converted.set(text, parts[index] ?? [text]));
  } catch {
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    for (const text of texts) converted.delete(text); // so the next drawing asks again
  }
  redraw();
}

/**
 * @param {Part} part
 * @returns {unknown}
 */
function drawn(part) {
  if (typeof part === "string") return part;
  const [tag, { style, class: name, ...attributes }, ...children] = part;
  // The page's policy forbids the attribute `style`, but not the property.
  const mounted = style && ((/** @type {MathMLElement} */ element) => (element.style.cssText = style));
  const props = { ...attributes, key: style, mounted, class: name ? { [name]: true } : {} };
  return h(tag, props, /** @type {Part[]} */ (children).map(drawn));
}
