// Who is in the class, and who may come in.

import { choices } from "../choices.js";
import { h } from "../dom.js";
import { icon } from "../icons.js";
import { confirmed, openDialog } from "../overlays.js";
import { t } from "../text.js";
import { NAME_BOX, bound, checkbox, field, form } from "../widgets.js";
import { openLinks, showNewSeat } from "./links.js";
import { openPupil } from "./pupil-dialog.js";

/** @import { HostedLesson } from "./hosted.js" */

/** @param {HostedLesson} lesson */
export function openClass(lesson) {
  const { api } = lesson;
  const typed = { name: "" };
  const enrol = async () => {
    const { name } = typed;
    typed.name = ""; // so a second tap finds the form empty
    const seat = await api.addPlayer({ name }).catch((error) => {
      typed.name ||= name;
      throw error;
    });
    if (seat.token) await showNewSeat(lesson, seat);
  };
  const { chosen, configure } = choices((changes) => api.update(changes));
  const newCode = async () => (await confirmed(t("players.new_code"), t("players.new_code.sure"))) && api.replaceCode();
  const line = ({ player_id, name }) =>
    h("li", { key: player_id }, h("button", { onclick: () => openPupil(lesson, player_id) }, h("bdi", name), icon("pencil")));
  return openDialog(t("lesson.class"), () => {
    const { pupils } = lesson;
    const record = chosen(lesson.record);
    const list = pupils.length > 0 && h("ul.roster", pupils.map(line));
    if (lesson.isInCourse) return [h("p.note", t("lesson.from_course")), list];
    return [
      form(
        ".row.bottom",
        enrol,
        field(t("lesson.enrol"), h("input", { ...bound(typed, "name"), ...NAME_BOX })),
        h("button", icon("plus"), t("add")),
      ),
      checkbox(t("lesson.joining"), record.joining === "open", (on) => configure({ joining: on ? "open" : "closed" })),
      checkbox(t("players.naming"), record.naming === "host", (on) => configure({ naming: on ? "host" : "anyone" })),
      h(
        "div.row",
        record.code && h("button", { onclick: newCode }, t("players.new_code")),
        pupils.length > 0 && h("button", { onclick: () => openLinks(lesson) }, t("links")),
      ),
      list,
    ];
  });
}
