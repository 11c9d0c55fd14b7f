// A lesson's own settings: the same fields when it is opened, and when the host changes them.

import { h } from "../dom.js";
import { openHostLink } from "../host/link.js";
import { forgetHosted } from "../host/memory.js";
import { Mistake, confirmed, openDialog } from "../overlays.js";
import { go } from "../places.js";
import { t } from "../text.js";
import { bound, field, form, select } from "../widgets.js";
import { fromLocalInput, toLocalInput } from "./formats.js";

/** @import { GameInfo, LessonDescription } from "parlour-client" */
/** @import { HostedLesson } from "./hosted.js" */

/** @param {Partial<LessonDescription>} record */
export function typedSettings({ title, table_size, attempts = 1, grading = "best", opens_at, closes_at }) {
  const times = { opens_at: toLocalInput(opens_at), closes_at: toLocalInput(closes_at) };
  return { title: title ?? "", table_size, attempts, grading, ...times };
}

/**
 * What was typed, as the API takes it.
 * @param {ReturnType<typeof typedSettings>} typed
 */
export function settingsOf(typed) {
  const [opens_at, closes_at] = [fromLocalInput(typed.opens_at), fromLocalInput(typed.closes_at)];
  if (opens_at && closes_at && closes_at <= opens_at) throw new Mistake(t("lesson.closes_first"));
  const numbers = { table_size: Number(typed.table_size), attempts: Number(typed.attempts) };
  return { title: typed.title.trim() || null, ...numbers, grading: typed.grading, opens_at, closes_at };
}

/**
 * @param {ReturnType<typeof typedSettings>} typed
 * @param {GameInfo} game
 * @param {{selfPaced: boolean, canOpen?: boolean, canClose?: boolean}} shown
 */
export function settingsFields(typed, game, { selfPaced, canOpen = true, canClose = true }) {
  const number = (name, min, max) => h("input", { ...bound(typed, name), type: "number", min, max, required: true });
  const time = (name) => h("input", { ...bound(typed, name), type: "datetime-local" });
  const gradings = ["best", "last", "first", "mean"].map((each) => [each, t(`lesson.grading.${each}`)]);
  return [
    h(
      "div.options",
      field(t("lesson.title"), h("input", { ...bound(typed, "title"), maxlength: 100, autocomplete: "off" })),
      !selfPaced && field(t("lesson.table_size"), number("table_size", game.min_players, game.max_players)),
      game.min_players === 1 && field(t("lesson.attempts"), number("attempts", 1, 100)),
      h("div.wide", field(t("lesson.grading"), select(bound(typed, "grading"), gradings))),
    ),
    h(
      "div.options.times",
      canOpen && field(t("lesson.opens_at"), time("opens_at")),
      canClose && [field(t("lesson.closes_at"), time("closes_at")), h("p.note", t("lesson.closes_at.hint"))],
    ),
  ];
}

/** @param {HostedLesson} lesson */
export function openSettings(lesson) {
  const { id, status, closes_at, self_paced } = lesson.record;
  const [typed, before] = [typedSettings(lesson.record), typedSettings(lesson.record)];
  const shown = { selfPaced: self_paced, canOpen: status === "lobby", canClose: status !== "finished" || !!closes_at };
  // Only what was changed is sent: a time that has passed would be refused, and a co-teacher's change undone.
  const changes = () => Object.entries(settingsOf(typed)).filter(([name]) => typed[name] !== before[name]);
  const erase = async () => {
    if (!(await confirmed(t("lesson.delete"), t("lesson.delete.sure")))) return;
    await lesson.api.delete();
    forgetHosted(id);
    go();
  };
  return openDialog(t("lesson.settings"), (close) => [
    form(
      ".stack",
      () => lesson.api.update(Object.fromEntries(changes())).then(close),
      settingsFields(typed, lesson.game, shown),
      h("button.primary", t("save")),
    ),
    !lesson.isInCourse && h("button", { onclick: () => openHostLink(lesson.record, lesson.token) }, t("games.link")),
    h("button.link", { onclick: erase }, t("lesson.delete")),
  ]);
}
