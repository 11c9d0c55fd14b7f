// Small parts that many screens share.

import { address } from "./api.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { chooseLanguage } from "./places.js";
import { language, languageNames, t } from "./text.js";

/** Props for a box where a game word is typed: a phone must neither suggest nor remember one. */
export const UNAIDED = { autocomplete: "off", autocapitalize: "none", autocorrect: "off", spellcheck: "false" };

/** Props for a box where a person's name is typed, which a phone would "correct" into a word. */
export const NAME_BOX = { ...UNAIDED, autocapitalize: "words", required: true, maxlength: 80 };

/** Props that keep a control and `state[name]` the same. */
export function bound(state, name) {
  return { name, value: String(state[name] ?? ""), oninput: (event) => (state[name] = event.target.value) };
}

export function form(selector, onsubmit, ...children) {
  const submit = (event) => {
    event.preventDefault();
    return onsubmit(event);
  };
  return h(`form${selector}`, { onsubmit: submit }, children);
}

export function field(label, control) {
  return h("label.field", h("span", label), control);
}

/** `choices` are pairs of a value and its label. */
export function select(props, choices) {
  return h("select", props, choices.map(([value, label]) => h("option", { key: value, value: String(value) }, label)));
}

export function checkbox(label, checked, set) {
  const oninput = (event) => set(event.target.checked);
  return h("label.check", h("input", { type: "checkbox", checked, oninput }), h("span", label));
}

/** What the server has to say of a session or an upload, which is always in English. */
export function warnings(subject) {
  return subject.warning_details.map((warning) => h("p.warning", { lang: warning.language }, warning.detail));
}

export function languagePicker() {
  const oninput = (event) => chooseLanguage(event.target.value);
  return select({ "aria-label": t("language.page"), value: language, oninput }, Object.entries(languageNames()));
}

export function bar(title, ...tools) {
  const logo = h("img", { src: address("/play/icon.svg"), alt: "" });
  return h("header.bar", h("p.brand", logo, h("span", title)), h("div.row", tools));
}

/** The heading of a screen. It takes the focus when the screen changes. */
export function heading(text) {
  return h("h1", { tabindex: -1, dir: "auto" }, text);
}

export function avatar(playerId, name, isBot) {
  const hue = (Number(playerId.replace(/\D/g, "")) * 137 + 250) % 360;
  const face = isBot ? icon("bot") : [...name][0].toUpperCase();
  return h("span.avatar", { "aria-hidden": true, vars: { hue } }, face);
}

export function person(seat, playerId) {
  const name = seat.name(playerId);
  const isBot = seat.session.players.some((each) => each.player_id === playerId && each.bot);
  return h("span.person", avatar(playerId, name, isBot), h("bdi", name));
}

/** Right or wrong, told by shape and by name as well as by colour. */
export function mark(right) {
  return h("span.mark", { class: { right } }, right ? icon("check", t("right")) : icon("cross", t("wrong")));
}

export function dots() {
  return h("span.dots", { "aria-hidden": true }, h("i"), h("i"), h("i"));
}

/** For a button that the next step puts in the same place, where a double click's second half would land. */
export function singleClick(handler) {
  return (event) => event.detail < 2 && handler(event);
}

export function readyButton(seat, label) {
  return seat.can("ready") && h("button.primary.big", { onclick: singleClick(() => seat.move("ready")) }, label);
}

/** The buttons of a move, which stay in reach under a long page. */
export function dock(...buttons) {
  return buttons.some(Boolean) && h("div.dock", buttons);
}
