// The page's own words, from text/LANGUAGE.json.

import { request } from "./api.js";
import { redraw } from "./dom.js";

export const LANGUAGES = { en: "English", es: "Español", it: "Italiano", ro: "Română" };
const loaded = new Map();
let phrases = null;

export let language = "en";

/** Speak the first of these languages that we know. False until its words have come. */
export function speak(...wishes) {
  const codes = [...wishes, ...navigator.languages, "en"].map((tag) => String(tag).slice(0, 2).toLowerCase());
  const code = codes.find((each) => each in LANGUAGES);
  if (!loaded.has(code)) {
    loaded.set(code, null);
    request("GET", `/play/text/${code}.json`, { again: () => true }).then((words) => {
      loaded.set(code, words);
      redraw();
    });
  }
  if (!loaded.get(code)) return phrases !== null;
  phrases = loaded.get(code);
  document.documentElement.lang = language = code;
  return true;
}

/** As `t`, or undefined for a key that we lack, such as a new game's. */
export function known(key, values = {}) {
  let phrase = phrases[key];
  if (phrase?.other) phrase = phrase[new Intl.PluralRules(language).select(values.n)] ?? phrase.other;
  return phrase?.replace(/{(\w+)}/g, (_, name) => values[name]);
}

/** The phrase with its `{values}` filled in. `n` chooses among plural forms. */
export function t(key, values) {
  const phrase = known(key, values);
  if (phrase === undefined) reportError(new Error(`No text for ${key}`));
  return phrase ?? key;
}

export function listOf(names) {
  return new Intl.ListFormat(language).format(names);
}

export function figure(value) {
  return typeof value === "number" ? value.toLocaleString(language, { maximumFractionDigits: 1 }) : String(value);
}

/** A name from the API, such as `swaps_left`, where we have no phrase for it. */
export function plain(name) {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll(/[_-]/g, " ");
}

export function gameTitle(game) {
  return known(`${game.id}.title`) ?? game.title;
}

export function gameRules(game) {
  return (known(`${game.id}.rules`) ?? game.rules).split("\n");
}
