// A pupil's side of a lesson: whether they play now, watch or wait, the dates, their grade, and another attempt.

import { h } from "../dom.js";
import { tableRules } from "../games/index.js";
import { icon } from "../icons.js";
import { t } from "../text.js";
import { dots } from "../widgets.js";
import { percentText, when } from "./formats.js";

/** @import { LessonDescription } from "parlour-client" */

const isAhead = (seat, timestamp) => Boolean(timestamp) && Date.parse(timestamp) > seat.now();

/** Homework is open from its date, whether or not the host has started it. */
function mayStart(seat) {
  /** @type {LessonDescription} */
  const { status, opens_at, closes_at, players } = seat.lesson;
  const isOpen = status === "playing" || (status === "lobby" && closes_at && !isAhead(seat, opens_at));
  return isOpen && players[0].attempts_left > 0 && players[0].status !== "playing";
}

/** Their grade, what is left to them, and until when. */
function standing(seat) {
  /** @type {LessonDescription} */
  const { status, opens_at, closes_at, grading, attempts, players } = seat.lesson;
  const [{ percent, attempts_left }] = players;
  const hasPlayed = percent !== null;
  const lines = [
    hasPlayed && h("p.lesson-grade", t("me.grade"), " ", h("strong", percentText(percent))),
    status === "lobby" && isAhead(seat, opens_at) && h("p", t("lesson.opens", { when: when(opens_at) })),
    status !== "finished" && closes_at && h("p", t("lesson.closes", { when: when(closes_at) })),
    status !== "finished" && attempts > 1 && h("p", t("me.attempts_left", { n: attempts_left })),
    attempts > 1 && attempts_left > 0 && h("p.note", t(`lesson.grading.${grading}`), "."),
    mayStart(seat) &&
      h("button.primary.big", { onclick: seat.startAttempt }, icon("play"), hasPlayed ? t("me.try_again") : t("me.begin")),
  ];
  return lines.some(Boolean) && h("section.paper.stack.tight.standing", { "aria-label": t("me.standing") }, lines);
}

function whyWaiting(seat) {
  const { status, closes_at } = seat.lesson;
  if (mayStart(seat)) return t("me.play_now");
  if (status === "lobby") return isAhead(seat, seat.lesson.opens_at) ? t("me.not_open") : t("me.wait_start");
  if (status === "finished") return closes_at ? t("me.closed") : t("me.round_over");
  return status === "paused" ? t("me.paused") : t("me.wait_round");
}

/** The scene of a pupil who has no table. It names no classmate. */
export function waitingRoom(seat) {
  if (!seat.lesson) return { key: "finding", title: t("loading"), body: dots() };
  const rules = tableRules(seat);
  return {
    key: "waiting-room",
    eyebrow: seat.lesson.title,
    title: t("me.hello", { name: seat.turn.you.name }),
    body: h(
      "div.stack.narrow",
      h("p.placement", { role: "status" }, whyWaiting(seat)),
      standing(seat),
      h("section.paper.stack.tight", h("h2", t("rules")), rules),
    ),
  };
}

/** What a pupil is told above their table's scene. */
export function pupilNotice(seat) {
  if (!seat.lesson || seat.turn.status === "lobby") return null;
  const { status, closes_at, players } = seat.lesson;
  if (!seat.over && seat.turn.you.role === "spectator") return h("p.placement", t("me.watching"));
  if (seat.over || ["completed", "absent"].includes(players[0].status)) {
    const waits = seat.over && !closes_at && !mayStart(seat);
    const next = status === "finished" ? t("me.round_over") : t("me.others_play");
    return h("div.stack.tight.narrow", standing(seat), waits && h("p.hint.centred", next));
  }
  const deadline = seat.turn.phase === "briefing" && seat.session.closes_at;
  return deadline && h("p.placement", t("lesson.closes", { when: when(deadline) }));
}
