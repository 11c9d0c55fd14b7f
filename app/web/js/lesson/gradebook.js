// The gradebook: every pupil's grade and attempts, corrections, and the downloads. It opens only when it is asked for.

import { download } from "../api.js";
import { attempt, h } from "../dom.js";
import { icon } from "../icons.js";
import { openDialog } from "../overlays.js";
import { figure, known, t } from "../text.js";
import { bound, dots, field, form } from "../widgets.js";
import { standingOf } from "./board.js";
import { percentText } from "./formats.js";
import { openRetake } from "./pupil-dialog.js";

/** @import { GradebookRow, LessonResults } from "parlour-client" */
/** @import { HostedLesson } from "./hosted.js" */

/**
 * @param {HostedLesson} lesson
 * @param {GradebookRow} row
 */
function openGrade(lesson, row) {
  const typed = { percent: row.percent_override ?? "" };
  const pupil = lesson.pupils.find((each) => each.player_id === row.player_id);
  const line = ({ round, status, grade, offered, percent }) =>
    h(
      "li.entry",
      h("span.grow", t("round", { n: round }), h("small", t(`standing.${status}`))),
      percent !== null && [t("gradebook.points", { n: figure(grade), of: figure(offered) }), h("strong", percentText(percent))],
    );
  return openDialog(row.name, (close) => {
    const set = (percent_override) => lesson.api.updatePlayer(row.player_id, { percent_override }).then(close);
    const retake = async () => (await openRetake(lesson, pupil)) && close();
    const box = { ...bound(typed, "percent"), type: "number", min: 0, max: 100, step: "any", required: true };
    return [
      row.attempts.length > 0 && h("ol", row.attempts.map(line)),
      form(
        ".row.bottom",
        () => set(Number(typed.percent)),
        field(t("gradebook.correct"), h("input", box)),
        h("button.primary", t("save")),
      ),
      row.percent_override !== null && h("button", { onclick: () => set(null) }, t("gradebook.uncorrect")),
      pupil && lesson.canBePlayedAlone && h("button", { onclick: retake }, t("pupil.retake")),
    ];
  });
}

/**
 * @param {HostedLesson} lesson
 * @param {GradebookRow[]} rows
 */
function grades(lesson, rows) {
  const sent = new Map(lesson.deliveries.map((each) => [each.player_id, known(`delivery.${each.status}`)]));
  const idle = lesson.pupils.filter((each) => standingOf(lesson, each) === "not_begun").map((each) => each.player_id);
  const standing = (row) => (row.status === "playing" && idle.includes(row.player_id) ? "not_begun" : row.status);
  const line = (row) =>
    h(
      "tr",
      { key: row.player_id },
      h("th", { scope: "row" }, h("bdi", row.name), h("small", t(`standing.${standing(row)}`))),
      h("td", row.attempts.filter((each) => each.percent !== null).length),
      h(
        "td",
        h("strong", percentText(row.percent)),
        row.percent_override !== null && h("small", t("gradebook.corrected")),
        sent.has(row.player_id) && h("small", sent.get(row.player_id)),
      ),
      h(
        "td",
        h(
          "button.round",
          { "aria-label": t("gradebook.change", { name: row.name }), onclick: () => openGrade(lesson, row) },
          icon("pencil"),
        ),
      ),
    );
  const head = (label) => h("th", { scope: "col" }, label);
  const heads = [t("person.name"), t("gradebook.attempts"), t("gradebook.grade"), h("span.unseen", t("gradebook.correct"))];
  return h("table.gradebook", h("thead", h("tr", heads.map(head))), h("tbody", rows.map(line)));
}

/** @param {LessonResults["columns"]} columns */
function hardestFirst(columns) {
  const marked = columns.filter((each) => each.right !== null && each.asked > 0);
  const line = ({ title, right, asked }) =>
    h("li.entry", h("span.grow", { dir: "auto" }, title), h("strong", t("gradebook.points", { n: right, of: asked })));
  marked.sort((a, b) => a.right / a.asked - b.right / b.asked);
  return marked.length > 0 && h("details", h("summary", t("gradebook.hardest")), h("ol", marked.map(line)));
}

/** @param {HostedLesson} lesson */
export async function openGradebook(lesson) {
  /** @type {LessonResults | null} */
  let results = null;
  let readFor = null;
  let isReading = false;
  const keepUp = () => {
    const wanted = JSON.stringify(lesson.record.players.map((each) => [each.name, each.status, each.percent, each.percent_override]));
    if (isReading || wanted === readFor) return;
    [isReading, readFor] = [true, wanted];
    void attempt(async () => (results = await lesson.api.results().finally(() => (isReading = false))));
  };
  const file = (format, label) => {
    const path = `/v1/lessons/${lesson.record.id}/results?format=${format}`;
    return h("button", { onclick: () => download(path, lesson.token, `results.${format}`) }, icon("download"), label);
  };
  let isShown = false;
  await openDialog(t("gradebook"), () => {
    if (isShown) keepUp();
    const list = results && [
      h("p.note", results.final ? t("gradebook.final") : t("gradebook.not_final"), " ", t(`lesson.grading.${results.grading}`), "."),
      grades(lesson, results.rows),
      hardestFirst(results.columns),
    ];
    return [
      h("div.row", file("xlsx", "Excel"), file("csv", "CSV"), file("html", t("records.page"))),
      isShown
        ? h("div.stack.tight", { tabindex: -1, mounted: (element) => element.focus() }, list ?? dots())
        : [h("p.note", t("gradebook.private")), h("button.primary", { onclick: () => (isShown = true) }, t("gradebook.show"))],
    ];
  });
}
