// The class at a glance: every pupil by name, and every table with whom it waits for.

import { h } from "../dom.js";
import { icon } from "../icons.js";
import { go, place } from "../places.js";
import { known, t } from "../text.js";
import { openPupil } from "./pupil-dialog.js";

/** @import { LessonPlayer } from "parlour-client" */
/** @import { HostedLesson } from "./hosted.js" */

const CROWD = 40;
const SIGNS = { here: "check", completed: "check", awaited: "hourglass", playing: "play", watching: "people" };

/**
 * One word for where a pupil stands. It names both a style and a phrase.
 * @param {HostedLesson} lesson
 * @param {LessonPlayer} pupil
 */
export function standingOf({ record }, { status, phase, present }) {
  if (status === "waiting") return present ? "here" : "away";
  if (status !== "playing") return status;
  if (record.self_paced && phase === "briefing") return "not_begun";
  return phase && !record.self_paced ? "awaited" : "playing";
}

/**
 * @param {HostedLesson} lesson
 * @param {LessonPlayer} pupil
 * @param {boolean} compact
 */
function pupilButton(lesson, pupil, compact) {
  const standing = standingOf(lesson, pupil);
  const isMissed = pupil.status === "playing" && !pupil.present && !lesson.record.closes_at;
  const words = t(`standing.${standing}`);
  const onclick = () => openPupil(lesson, pupil.player_id);
  return h(
    "li",
    { key: pupil.player_id },
    h(
      "button.pupil",
      { "data-standing": standing, class: { missed: isMissed }, title: words, onclick },
      icon(SIGNS[standing] ?? "dash"),
      h(
        "span",
        h("bdi", pupil.name),
        " ",
        h("small", { class: { unseen: compact } }, words),
        isMissed && [" ", h("small", t("standing.away"))],
      ),
    ),
  );
}

/**
 * @param {HostedLesson} lesson
 * @param {LessonPlayer[]} pupils
 */
export function pupilList(lesson, pupils, { compact = false } = {}) {
  const buttons = pupils.map((pupil) => pupilButton(lesson, pupil, compact));
  return pupils.length > 0 && h("ul.pupils", { class: { compact, crowd: pupils.length > CROWD } }, buttons);
}

/**
 * How many stand where.
 * @param {HostedLesson} lesson
 */
export function tally(lesson) {
  const standings = lesson.pupils.map((pupil) => standingOf(lesson, pupil));
  const count = (standing) => {
    const n = standings.filter((each) => each === standing).length;
    return n > 0 && h("li", { key: standing }, h("strong", n), " ", t(`tally.${standing}`, { n }));
  };
  return h("ul.tally", ["completed", "playing", "not_begun", "here", "away", "absent", "left"].map(count));
}

/** @param {HostedLesson["tables"][number]} table */
function doing({ status, phase }) {
  if (status === "paused") return t("paused.title");
  if (!phase) return t("lesson.table_over");
  return known(`timers.${phase}`);
}

/** @param {HostedLesson} lesson */
export function tableCards(lesson) {
  const card = (table) => {
    const pupils = lesson.pupils.filter((pupil) => pupil.session_id === table.session_id);
    const bots = table.players.filter((player) => player.startsWith("b")).length;
    const needsHost = table.waiting_for.includes("host");
    const name = t("lesson.table", { n: table.number });
    const open = { "aria-label": `${t("lesson.open")}: ${name}`, onclick: () => go({ ...place, table: table.session_id }) };
    return (
      pupils.length > 0 &&
      h(
        "li.paper.table-card",
        { key: table.session_id, class: { calling: needsHost } },
        h(
          "div.row.spread",
          h("h2", name),
          h("p.note.grow", needsHost ? t("lesson.needs_referee") : doing(table)),
          h("button.small", { ...open, class: { primary: needsHost } }, t("lesson.open")),
        ),
        pupilList(lesson, pupils, { compact: true }),
        bots > 0 && h("p.note", icon("bot"), " ", t("lesson.bots", { n: bots })),
      )
    );
  };
  return h("ul.table-cards", lesson.tables.map(card));
}
