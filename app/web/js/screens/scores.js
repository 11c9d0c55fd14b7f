// Scoreboards, and the list of who is at the table.

import { h } from "../dom.js";
import { icon } from "../icons.js";
import { figure, known, plain, t } from "../text.js";
import { person } from "../widgets.js";

const NOT_FIGURES = new Set(["player_id", "name", "left", "rank"]);

/** By default a column for each figure that the game reports. */
export function scoreboard(seat, { rows = seat.scores?.rows ?? [], columns, ranked = true } = {}) {
  if (!rows.length) return null;
  columns ??= Object.keys(rows[0]).filter((name) => !NOT_FIGURES.has(name) && typeof rows[0][name] !== "object");
  const line = (row) =>
    h(
      "tr",
      { key: row.player_id, class: { own: row.player_id === seat.me } },
      ranked && h("td.rank", row.rank),
      h("th", { scope: "row" }, person(seat, row.player_id), row.left && h("small", ` ${t("players.left")}`)),
      columns.map((name) => h("td", figure(row[name]))),
    );
  const head = (label) => h("th", { scope: "col" }, label);
  return h(
    "div.paper.scores",
    { role: "region", "aria-label": t("scores"), tabindex: 0 },
    h(
      "table",
      h(
        "thead",
        h(
          "tr",
          ranked && head(h("span.unseen", t("score.rank"))),
          h("th.name", { scope: "col" }, t("score.name")),
          columns.map((name) => head(known(`score.${name}`) ?? plain(name))),
        ),
      ),
      h("tbody", rows.map(line)),
    ),
  );
}

/** Everyone, with a sign on those whose move is open. `note(playerId)` adds a role or a score. */
export function peopleAtTable(seat, note = () => null) {
  const line = ({ player_id }) => {
    const awaited = seat.turn.waiting_for.includes(player_id);
    const sign = h("span.awaited", awaited && icon("hourglass", t("players.awaited")));
    return h("li", { key: player_id }, person(seat, player_id), sign, h("strong", note(player_id)));
  };
  const players = seat.session.players.filter((each) => !each.left);
  return h("section.panel", h("h2", t("players")), h("ul.people", players.map(line)));
}
