// What a player is told as their game ends: their grade, the way to the next table, and what leaving would do.

import { Problem } from "../api.js";
import { h, redraw } from "../dom.js";
import { tableFor } from "../games/index.js";
import { go } from "../places.js";
import { figure, t } from "../text.js";

/** @import { Seat } from "../seat.js" */

/** @param {Seat} seat */
async function readGrade(seat) {
  const { local } = seat;
  local.grade = null;
  try {
    local.grade = await seat.call("GET", "/grade");
    redraw();
  } catch (error) {
    if (!(error instanceof Problem)) throw error; // the seat's state tells of a dead token
  }
}

/**
 * A lesson's pupil is shown the gradebook's instead.
 * @param {Seat} seat
 */
export function ownGrade(seat) {
  const { turn, local, session } = seat;
  if (turn.you.role !== "player" || session.lesson_id || !(seat.over || turn.view.kind === "done")) return null;
  if (local.grade === undefined) void readGrade(seat);
  const { grade, out_of } = local.grade ?? {};
  return typeof grade === "number" && h("p.own-grade", t("end.grade", { grade: figure(grade), of: figure(out_of) }));
}

/** @param {Seat} seat */
export function nextTable(seat) {
  if (!seat.over || seat.isHost || seat.session.lesson_id) return null;
  const onclick = () => go({ name: seat.turn.you.name });
  return h("div.stack.tight.narrow.centred", h("p.hint", t("end.stay")), h("button.big", { onclick }, t("end.next")));
}

/**
 * Whether the game would be called off without this person.
 * @param {Seat} seat
 * @param {string} playerId
 */
export function endsWithout({ turn, session, game, over }, playerId) {
  const present = session.players.filter((each) => !each.left).map((each) => each.player_id);
  if (over || turn.status === "lobby" || !present.includes(playerId)) return false;
  return present.length <= game.min_players && !tableFor(game.id).goesOn?.(session.options);
}
