// What lies over a screen: dialogs, the message about a fault, and words for screen readers.

import { Problem } from "./api.js";
import { h, redraw } from "./dom.js";
import { icon } from "./icons.js";
import { known, t } from "./text.js";

const NOTICE_MS = 7000;
const LESSON_FIELDS = ["title", "table_size", "attempts", "opens_at", "closes_at"];
let dialogs = [];
let opened = 0;
let notice = null;
let noticeTimer;

/** A fault whose message is ready to be shown. */
export class Mistake extends Error {}

/** A fault in a move, a name, an option or a lesson's setting, by the words on the screen in place of the field's path. */
function fieldFault({ errors: [first], detail }) {
  if (!first || !detail.startsWith(`${first.field}:`)) return undefined;
  if (LESSON_FIELDS.includes(first.field)) return `${t(`lesson.${first.field}`)}: ${first.message}`;
  if (!/^(action|options|name)\b/.test(first.field)) return undefined;
  const [name, group] = first.field.split(".").reverse();
  const label = name === "name" && !group ? t("join.name") : known(`${group === "timers" ? group : "option"}.${name}`);
  return `${label ?? t("error.typed")}: ${first.message}`;
}

export function explain(error) {
  if (error instanceof Problem) {
    const byCode = known(`error.${error.code === "http_error" ? "unavailable" : error.code}`);
    return byCode ?? known(`refusal.${error.reason}`, error.params) ?? fieldFault(error) ?? error.detail;
  }
  if (error instanceof Mistake) return error.message;
  reportError(error);
  return t("error.internal_error");
}

export function showFault(error) {
  if (error instanceof Problem && error.code === "closed") return; // the page has left that seat
  notice = explain(error);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(dismiss, NOTICE_MS);
}

function dismiss() {
  notice = null;
  redraw();
}

export function announce(text) {
  document.getElementById("announcer").textContent = text;
}

/** `content(close)` is drawn anew with the page. The promise gives what `close` was given. */
export function openDialog(title, content) {
  return new Promise((resolve) => {
    const dialog = { id: `dialog-${++opened}`, title, content };
    dialog.close = (answer) => {
      dialogs = dialogs.filter((each) => each !== dialog);
      dialog.element?.close(); // which gives the focus back
      resolve(answer);
      redraw();
    };
    dialogs.push(dialog);
    dismiss();
  });
}

export function closeDialogs() {
  for (const dialog of [...dialogs].reverse()) dialog.close();
}

/** Our own, since `window.confirm` does nothing in a frame from another site. */
export function confirmed(verb, consequence, stillOpen = () => true) {
  return openDialog(verb, (close) => !stillOpen() ? close(false) : [
    h("p", consequence),
    h(
      "div.row.end",
      h("button", { onclick: () => close(false) }, t("cancel")),
      h("button.danger", { onclick: () => close(true) }, verb),
    ),
  ]);
}

export function overlays() {
  const fault = notice && h("p.toast", { role: "alert", key: notice, onclick: dismiss }, notice);
  return [dialogs.map((dialog) => drawDialog(dialog, dialog === dialogs.at(-1) && fault)), !dialogs.length && fault];
}

function drawDialog(dialog, fault) {
  const close = () => dialog.close();
  const mounted = (element) => (dialog.element = element).showModal();
  return h(
    "dialog.paper",
    { key: dialog.id, "aria-labelledby": dialog.id, mounted, onclose: close },
    h(
      "div.row.spread",
      h("h2", { id: dialog.id }, dialog.title),
      h("button.bare", { "aria-label": t("close"), onclick: close }, icon("cross")),
    ),
    dialog.content(dialog.close),
    fault,
  );
}
