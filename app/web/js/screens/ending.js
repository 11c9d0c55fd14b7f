// After the end: who won, the scores, and whatever the game has left to show.

import { h } from "../dom.js";
import { tableFor } from "../games/index.js";
import { icon } from "../icons.js";
import { listOf, t } from "../text.js";
import { dots, person } from "../widgets.js";
import { scoreboard } from "./scores.js";

const MOST_NAMED = 3;

function podium(seat, rows) {
  const step = (row) =>
    h(
      "li",
      { "data-rank": row.rank },
      row.rank === 1 && icon("crown"),
      person(seat, row.player_id),
      h("span.step", row.rank),
    );
  // The scoreboard beside it says the same.
  return h("ol.podium", { "aria-hidden": true }, rows.map(step));
}

/** The end of a game that has winners. */
export function contest(seat) {
  const { rows } = seat.scores;
  const winners = rows.filter((row) => row.rank === 1).map((row) => row.name);
  const named = seat.turn.status === "finished" && winners.length > 0 && winners.length <= MOST_NAMED;
  return {
    title: named ? t("end.winners", { n: winners.length, names: listOf(winners) }) : undefined,
    body: h("div.final", named && rows.length > 1 && podium(seat, rows.slice(0, MOST_NAMED)), scoreboard(seat)),
  };
}

export function ending(seat) {
  const eyebrow = seat.turn.status === "aborted" ? t("end.aborted") : t("end.finished");
  if (!seat.scores?.final) return { key: "waiting", title: eyebrow, body: dots() };
  if (seat.turn.view.kind === "lobby") return { key: "end", title: eyebrow };
  const { title, ...rest } = (tableFor(seat.turn.game).ending ?? contest)(seat);
  return { key: "end", ...rest, ...(title ? { eyebrow, title } : { title: eyebrow }) };
}
