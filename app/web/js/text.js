// The page's own words, from text/LANGUAGE.json. text/languages.json lists those files, so a new one takes no code.

import { client, request } from "./api.js";
import { redraw } from "./dom.js";

const loaded = new Map();
let phrases = null;
let gameId = null;

export let language = "en";

/** A file of text/, or null until it has come. */
function textFile(name) {
  if (!loaded.has(name)) {
    loaded.set(name, null);
    request("GET", `/play/text/${name}.json`, { again: () => true }).then((content) => {
      loaded.set(name, content);
      redraw();
    });
  }
  return loaded.get(name);
}

/** Each language of the page, by code, under its own name. Null until the list has come. */
export function languageNames() {
  return textFile("languages");
}

/** Speak the first of these languages that we know. False until its words have come. */
export function speak(...wishes) {
  const names = languageNames();
  if (!names) return false;
  const codes = [...wishes, ...navigator.languages, "en"].map((tag) => String(tag).toLowerCase().split(/[-_]/)[0]);
  const code = codes.find((each) => Object.keys(names).includes(each));
  const words = textFile(code);
  if (!words) return phrases !== null;
  phrases = words;
  document.documentElement.lang = client.language = language = code;
  return true;
}

/** Put this game's own phrases, whose keys start with `ID/`, before the page's. */
export function speakOf(id) {
  gameId = id;
}

/** As `t`, or undefined for a key that we lack, such as a new game's. */
export function known(key, values = {}) {
  let phrase = phrases[`${gameId}/${key}`] ?? phrases[key];
  if (phrase?.other) phrase = phrase[new Intl.PluralRules(language).select(values.n)] ?? phrase.other;
  return phrase?.replace(/{(\w+)}/g, (_, name) => values[name]);
}

/** The phrase with its `{values}` filled in. `n` chooses among plural forms. */
export function t(key, values) {
  const phrase = known(key, values);
  if (phrase === undefined) reportError(new Error(`No text for ${key}`));
  return phrase ?? key;
}

export function listOf(names, type = "conjunction") {
  return new Intl.ListFormat(language, { type }).format(names);
}

export function figure(value, maximumFractionDigits = 2) {
  return typeof value === "number" ? value.toLocaleString(language, { maximumFractionDigits }) : String(value);
}

/** A name from the API, such as `swaps_left`, where we have no phrase for it. */
export function plain(name) {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll(/[_-]/g, " ");
}

export function gameTitle(game) {
  return known(`${game.id}/game.title`) ?? game.title;
}

export function gameRules(game) {
  return (known(`${game.id}/game.rules`) ?? game.rules).split("\n");
}
