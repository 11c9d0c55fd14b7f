// The games that have a table of their own. Each module gives:
//   views       for each view's `kind`, a function (view, seat) to a scene: {eyebrow, title, hint, body, key}
//   side        what stands beside the stage
//   scoresKey   a value of the turn that changes when the scores may have, or null to show no side
//   emblem      its picture
// and may give `ending`, `setup` and `refereed`. Any other game or view is drawn from its JSON.

import { h } from "../dom.js";
import bowlMemory from "./bowl-memory.js";
import generic, { genericScene } from "./generic.js";
import oneWord from "./one-word.js";
import suitQuiz from "./suit-quiz.js";

const TABLES = new Map([
  ["bowl-memory", bowlMemory],
  ["one-word", oneWord],
  ["suit-quiz", suitQuiz],
]);

export function tableFor(gameId) {
  return TABLES.get(gameId) ?? generic;
}

export function sceneOf(seat) {
  const { game, view } = seat.turn;
  return (tableFor(game).views[view.kind] ?? genericScene)(view, seat);
}

export function scoresKey(turn) {
  return turn.status === "playing" ? tableFor(turn.game).scoresKey(turn) : null;
}

export function emblem(gameId) {
  return h("span.emblem", { "aria-hidden": true }, tableFor(gameId).emblem());
}
