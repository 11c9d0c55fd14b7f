// What the host takes away: results, printable forms, and the state of grades sent to a learning platform.

import { download } from "../api.js";
import { h } from "../dom.js";
import { icon } from "../icons.js";
import { confirmed, openDialog } from "../overlays.js";
import { forgetSeat, go } from "../places.js";
import { known, language, plain, t } from "../text.js";
import { openHostLink } from "./link.js";

export function openRecords(seat) {
  const file = (label, path, name) =>
    h("button", { onclick: () => download(seat.path + path, seat.token, name) }, icon("download"), label);
  const results = (format, label) => file(label, `/results?format=${format}`, `results.${format}`);
  const erase = async () => {
    if (!(await confirmed(t("records.delete"), t("records.delete.sure")))) return;
    await seat.call("DELETE", "");
    forgetSeat(seat.token);
    go();
  };
  return openDialog(t("records"), () => [
    h("h3", t("records.results")),
    h("div.row", results("xlsx", "Excel"), results("csv", "CSV"), results("html", t("records.page"))),
    h("h3", t("records.paper")),
    h("div.row", file(t("records.sheets"), "/answer-sheets", "answer-sheets.html")),
    !seat.session.metadata?.lti && h("button", { onclick: () => openHostLink(seat.session, seat.token) }, t("games.link")),
    h("button.link", { onclick: erase }, t("records.delete")),
  ]);
}

/** The server reports in English, so another language's screen folds that away. */
function fault(detail) {
  const report = h("p.note", { lang: "en" }, detail);
  return language === "en" ? report : h("details", h("summary", t("delivery.report")), report);
}

/** Statuses only: the screen may be on a projector. */
export function deliveries({ deliveries: items }) {
  const line = ({ player_id, name, status, detail }) =>
    h(
      "tr",
      { key: player_id },
      h("th", { scope: "row" }, h("bdi", name)),
      h("td", known(`delivery.${status}`) ?? plain(status), detail && status !== "delivered" && fault(detail)),
    );
  return (
    items.length > 0 &&
    h("section.paper.deliveries", h("h2", t("deliveries")), h("table", h("tbody", items.map(line))))
  );
}
