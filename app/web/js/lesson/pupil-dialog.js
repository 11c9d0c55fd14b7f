// What the host does for one pupil: their name, group and time, a table or a retake, a link, or removal.

import { h } from "../dom.js";
import { confirmed, openDialog } from "../overlays.js";
import { ownQuestionsButton } from "../packs/pupil-questions.js";
import { go, place } from "../places.js";
import { language, t } from "../text.js";
import { NAME_BOX, bound, field, form, select } from "../widgets.js";
import { fromLocalInput, when } from "./formats.js";
import { showNewSeat } from "./links.js";

/** @import { LessonPlayer } from "parlour-client" */
/** @import { HostedLesson } from "./hosted.js" */

const TIME_FACTORS = [1, 1.25, 1.5, 2, 3, 5, 10];

/**
 * A table of their own: a retake, an extension, or a first go for one who was absent.
 * @param {HostedLesson} lesson
 * @param {LessonPlayer} pupil
 */
export function openRetake(lesson, { player_id, name, status }) {
  const typed = { closes_at: "" };
  const needsDate = Boolean(lesson.record.closes_at) && !lesson.isRunning;
  const give = () => lesson.api.startAttempt(player_id, { closes_at: fromLocalInput(typed.closes_at) });
  return openDialog(t("pupil.retake"), (close) =>
    form(
      ".stack",
      () => give().then(close),
      h("p", t("pupil.retake.hint", { name }), " ", status === "playing" && t("pupil.retake.ends")),
      field(t("pupil.own_deadline"), h("input", { ...bound(typed, "closes_at"), type: "datetime-local", required: needsDate })),
      h("button.primary", t("pupil.retake.give")),
    ),
  );
}

/**
 * @param {HostedLesson} lesson
 * @param {LessonPlayer} pupil
 */
function placing(lesson, pupil, close) {
  const open = lesson.tables.filter((table) => table.phase && !table.players.includes(pupil.player_id));
  const move = (table) => lesson.api.updatePlayer(pupil.player_id, { session_id: table.session_id }).then(close);
  const choice = (table) =>
    table.session_id !== pupil.session_id &&
    h("button.small", { onclick: () => move(table) }, t("lesson.table", { n: table.number }));
  return (
    !lesson.canBePlayedAlone &&
    pupil.status !== "playing" &&
    open.length > 0 && [h("h3", t("pupil.place")), h("p.note", t("pupil.place.hint")), h("div.row", open.map(choice))]
  );
}

/**
 * @param {HostedLesson} lesson
 * @param {string} playerId
 */
export function openPupil(lesson, playerId) {
  const find = () => lesson.record.players.find((each) => each.player_id === playerId);
  const first = find();
  const before = { name: first.name, group: first.group ?? "", time_factor: String(first.time_factor) };
  const typed = { ...before };
  const factors = [...new Set([...TIME_FACTORS, first.time_factor])].sort((a, b) => a - b);
  const times = factors.map((each) => [each, each === 1 ? t("person.usual_time") : `× ${each.toLocaleString(language)}`]);
  const changes = () =>
    Object.entries({ name: typed.name, group: typed.group.trim() || null, time_factor: Number(typed.time_factor) }).filter(
      ([name]) => typed[name] !== before[name],
    );
  return openDialog(first.name, (close) => {
    const pupil = find() ?? first;
    const { name, session_id, last_seen_at } = pupil;
    const newLink = async () => {
      if (!(await confirmed(t("person.new_link"), t("person.new_link.sure", { name })))) return;
      const seat = await lesson.api.replaceToken(playerId);
      close();
      await showNewSeat(lesson, seat);
    };
    const remove = async () => {
      if (!(await confirmed(t("pupil.remove"), t("pupil.remove.sure", { name })))) return;
      await lesson.api.removePlayer(playerId);
      close();
    };
    const retake = async () => (await openRetake(lesson, pupil)) && close();
    const hasTable = session_id && session_id !== lesson.record.waiting_room_id;
    return [
      h("p.note", last_seen_at ? t("pupil.last_seen", { when: when(last_seen_at) }) : t("pupil.never_seen")),
      form(
        ".stack",
        () => lesson.api.updatePlayer(playerId, Object.fromEntries(changes())).then(close),
        field(t("person.name"), h("input", { ...bound(typed, "name"), ...NAME_BOX })),
        !lesson.record.self_paced && field(t("pupil.group"), h("input", { ...bound(typed, "group"), maxlength: 100 })),
        h(
          "details",
          h("summary", t("pupil.extra_time")),
          field(t("person.time"), select(bound(typed, "time_factor"), times)),
          h("p.note", t("person.time.hint")),
        ),
        h("button.primary", t("save")),
      ),
      placing(lesson, pupil, close),
      h(
        "div.row",
        lesson.canBePlayedAlone && lesson.record.status !== "lobby" && h("button", { onclick: retake }, t("pupil.retake")),
        ownQuestionsButton(lesson.record, pupil, (changes) => lesson.api.updatePlayer(playerId, changes), close),
        hasTable && h("button", { onclick: () => go({ ...place, table: session_id }) }, t("pupil.open_table")),
        !lesson.isInCourse && h("button", { onclick: newLink }, t("person.new_link")),
        h("button.danger", { onclick: remove }, t("pupil.remove")),
      ),
    ];
  });
}
