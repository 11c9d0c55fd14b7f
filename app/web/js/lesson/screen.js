// The host's screen of a lesson. It is made for a projector, so it shows no grade.

import { h } from "../dom.js";
import { rulesList } from "../games/index.js";
import { deliveries } from "../host/records.js";
import { icon } from "../icons.js";
import { openDialog } from "../overlays.js";
import { go } from "../places.js";
import { invitation } from "../screens/lobby.js";
import { gameTitle, t } from "../text.js";
import { bar, dots, field, heading, languagePicker, warnings } from "../widgets.js";
import { pupilList, tableCards, tally } from "./board.js";
import { lessonControls } from "./controls.js";
import { when } from "./formats.js";

/** @import { HostedLesson } from "./hosted.js" */

function message(title, ...rest) {
  return [bar("Parlour"), h("main.message.stack", { key: title }, heading(title), rest)];
}

/** @param {HostedLesson} lesson */
function admitsByCode({ record }) {
  return Boolean(record.code) && (record.joining === "open" || record.claiming);
}

/** @param {HostedLesson} lesson */
function howToJoin({ record, token }) {
  const sheet = invitation({ session: record, token, path: `/v1/sessions/${record.waiting_room_id}` });
  return [sheet, record.claiming && h("p.centred", t("lesson.type_listed_name"))];
}

/** @param {HostedLesson} lesson */
function title(lesson) {
  const { status, closes_at } = lesson.record;
  if (status === "lobby") return admitsByCode(lesson) ? t("lobby.title") : t("lesson.gathering");
  if (status === "paused") return t("paused.title");
  if (status === "finished") return closes_at ? t("lesson.homework_closed") : t("lesson.round_over");
  return closes_at ? t("lesson.homework_open") : t("lesson.playing");
}

/** @param {HostedLesson} lesson */
function dates({ record: { status, opens_at, closes_at } }) {
  const opens = status === "lobby" && opens_at && t("lesson.opens", { when: when(opens_at) });
  const closes = status !== "finished" && closes_at && t("lesson.closes", { when: when(closes_at) });
  return [opens, closes].filter(Boolean).join(" ");
}

/** @param {HostedLesson} lesson */
function lobby(lesson) {
  const { pupils } = lesson;
  const here = t("lesson.here_count", { n: pupils.filter((pupil) => pupil.present).length, of: pupils.length });
  const list = pupilList(lesson, pupils, { compact: admitsByCode(lesson) });
  const people = h("section.stack", h("h2", { "aria-live": "polite" }, here), list);
  return admitsByCode(lesson) ? h("div.lobby", h("div.paper", howToJoin(lesson)), people) : people;
}

/** @param {HostedLesson} lesson */
function round(lesson) {
  if (lesson.record.self_paced) return [tally(lesson), pupilList(lesson, lesson.pupils)];
  const seated = new Set(lesson.tables.map((table) => table.session_id));
  const others = lesson.pupils.filter((pupil) => !seated.has(pupil.session_id));
  return [
    tableCards(lesson),
    others.length > 0 && h("section.stack.tight", h("h2", t("lesson.no_table")), pupilList(lesson, others, { compact: true })),
  ];
}

/** @param {HostedLesson} lesson */
function tools(lesson) {
  const { record, game } = lesson;
  const rules = () => openDialog(t("rules"), () => rulesList(game, lesson.record.options));
  const invite = () => openDialog(t("lobby.title"), () => lesson.record.code && howToJoin(lesson));
  const menu = () =>
    openDialog(t("menu"), () => [
      field(t("language.page"), languagePicker()),
      !lesson.isInCourse && h("button", { onclick: () => go({ screen: "games" }) }, t("games.title")),
      h("button", { onclick: () => go() }, t("home")),
    ]);
  return [
    record.status !== "lobby" &&
      admitsByCode(lesson) &&
      h("button", { onclick: invite }, t("join.code"), h("strong.code-chip", record.code)),
    h("button.round", { onclick: rules, "aria-label": t("rules"), title: t("rules") }, icon("help")),
    h("button.round", { onclick: menu, "aria-label": t("menu"), title: t("menu") }, icon("menu")),
  ];
}

/** @param {HostedLesson} lesson */
export function lessonScreen(lesson) {
  if (lesson.gone) {
    const home = h("button.primary.big", { onclick: () => go() }, t("home"));
    return message(t("lesson.gone"), h("p.hint", t("lesson.gone.hint")), home);
  }
  if (!lesson.record || !lesson.game) return message(lesson.online ? t("loading") : t("reconnecting"), dots());
  const { record } = lesson;
  const eyebrow = [record.title, record.round > 1 && t("round", { n: record.round })].filter(Boolean).join(" · ");
  const hint = dates(lesson);
  const stillHere = new Set(lesson.pupils.map((pupil) => pupil.player_id));
  return [
    bar(gameTitle(lesson.game), tools(lesson)),
    h("div.offline", { role: "status" }, !lesson.online && h("p", t("reconnecting"), dots())),
    h(
      "main.table.projected.lesson",
      { "data-status": record.status, "data-view": `lesson-${record.status}` },
      h(
        "div.stage",
        { key: `${record.status} ${record.round}` },
        h(
          "div.stage-head",
          h("div", eyebrow && h("p.eyebrow", { dir: "auto" }, eyebrow), heading(title(lesson)), hint && h("p.hint", hint)),
        ),
        warnings(record),
        record.status === "lobby" ? lobby(lesson) : round(lesson),
        deliveries({ deliveries: lesson.deliveries.filter(({ player_id }) => stillHere.has(player_id)) }),
      ),
    ),
    lessonControls(lesson),
  ];
}
