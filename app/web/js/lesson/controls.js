// The host's buttons for a whole lesson, and those at one of its tables.

import { h } from "../dom.js";
import { tableFor } from "../games/index.js";
import { openOptions } from "../host/plan.js";
import { icon } from "../icons.js";
import { confirmed, openDialog } from "../overlays.js";
import { go, place } from "../places.js";
import { listOf, t } from "../text.js";
import { bound, field, form, select, singleClick } from "../widgets.js";
import { openClass } from "./class-dialog.js";
import { fromLocalInput, toLocalInput } from "./formats.js";
import { openGradebook } from "./gradebook.js";
import { openSettings } from "./settings.js";

/** @import { HostedLesson } from "./hosted.js" */

const MOST_NAMED = 12;

function button(sign, label, onclick, { primary = false, disabled = false } = {}) {
  return h("button", { key: sign, onclick: singleClick(onclick), disabled, class: { primary } }, icon(sign), label);
}

/**
 * The buttons that start a round. Where some pupils are not here, the host is told who, and chooses whom to seat.
 * @param {HostedLesson} lesson
 * @param {(seat: "present" | "all") => unknown} begin
 */
function seatingChoice({ pupils }, begin) {
  const away = pupils.filter((pupil) => !pupil.present).map((pupil) => pupil.name);
  if (away.length === 0) return h("button.primary", { onclick: () => begin("all") }, t("host.start"));
  const here = pupils.length - away.length;
  const more = away.length > MOST_NAMED ? ` ${t("and_more", { n: away.length - MOST_NAMED })}` : "";
  return [
    h("p", t("lesson.not_here", { names: listOf(away.slice(0, MOST_NAMED)) + more })),
    here > 0 && h("button.primary", { onclick: () => begin("present") }, t("lesson.seat_present", { n: here })),
    h("button", { onclick: () => begin("all") }, t("lesson.seat_all")),
    h("p.note", t("lesson.seat.hint")),
  ];
}

/** @param {HostedLesson} lesson */
function start(lesson) {
  const begin = (seat) => lesson.api.control("start", { seat });
  if (lesson.record.closes_at || lesson.pupils.every((pupil) => pupil.present)) return begin("all");
  return openDialog(t("host.start"), (close) => seatingChoice(lesson, (seat) => begin(seat).then(close)));
}

/** @param {HostedLesson} lesson */
function anotherRound(lesson) {
  const isHomework = Boolean(lesson.record.closes_at);
  const typed = { closes_at: lesson.isRunning ? toLocalInput(lesson.record.closes_at) : "" };
  return openDialog(t("lesson.again"), (close) => {
    const begin = (seat) => lesson.api.nextRound({ seat, closes_at: fromLocalInput(typed.closes_at) }).then(close);
    const closing = h("input", { ...bound(typed, "closes_at"), type: "datetime-local", required: true });
    return [
      h("p", t("lesson.again.hint"), " ", lesson.isRunning && t("lesson.again.ends")),
      isHomework
        ? form(".stack", () => begin("all"), field(t("lesson.closes_at"), closing), h("button.primary", t("host.start")))
        : seatingChoice(lesson, begin),
    ];
  });
}

/** @param {HostedLesson} lesson */
function buttons(lesson) {
  const { status, closes_at } = lesson.record;
  const always = [
    button("people", t("lesson.class"), () => openClass(lesson)),
    button("pencil", t("lesson.settings"), () => openSettings(lesson)),
    button("download", t("gradebook"), () => openGradebook(lesson), { primary: status === "finished" }),
  ];
  if (status === "lobby") {
    const disabled = lesson.pupils.length === 0 && !(closes_at && lesson.canBePlayedAlone);
    const change = () => openOptions(lesson.game, lesson.record, (changes) => lesson.api.update(changes));
    const options = lesson.record.tables.length === 0 && button("menu", t("host.options"), change);
    return [always, options, button("play", t("host.start"), () => start(lesson), { primary: true, disabled })];
  }
  const again = button("again", t("lesson.again"), () => anotherRound(lesson));
  if (status === "finished") return [always, again];
  const paused = status === "paused";
  const pause = () => lesson.api.control(paused ? "resume" : "pause");
  const bell = async () => (await confirmed(t("lesson.bell"), t("lesson.bell.sure"))) && lesson.api.control("finish");
  return [
    always,
    again,
    h(
      "button",
      { onclick: singleClick(pause), class: { primary: paused } },
      paused ? [icon("play"), t("host.resume")] : [icon("pause"), t("host.pause")],
    ),
    button("stop", t("lesson.bell"), bell),
  ];
}

/** @param {HostedLesson} lesson */
export function lessonControls(lesson) {
  return h("nav.controls", { "aria-label": t("host.controls") }, buttons(lesson));
}

/** One teacher cannot referee seven tables at once, so a pupil may. */
function openReferee(seat) {
  const delegate = (event) => seat.call("PATCH", "", { referee: event.target.value || null }).finally(seat.readSession);
  return openDialog(t("referee"), () => {
    const { players, spectators, referee } = seat.session;
    const people = [...players, ...spectators].filter((each) => !each.left && !each.bot);
    const choices = [["", t("host")], ...people.map((each) => [each.player_id, each.name])];
    return field(t("referee"), select({ value: referee ?? "", oninput: delegate }, choices));
  });
}

/** At a lesson's table these stand in place of the session's own people, downloads and rematch. */
export function tableButtons(seat) {
  const back = () => go({ ...place, table: undefined, lesson: seat.session.lesson_id });
  return [
    button("people", t("lesson.all_tables"), back, { primary: seat.over }),
    !seat.over && tableFor(seat.turn.game).refereed && button("crown", t("referee"), () => openReferee(seat)),
  ];
}
