// The games that have a table of their own, in web/table.js of their folder. Each module gives:
//   views       for each view's `kind`, a function (view, seat) to a scene: {eyebrow, title, hint, body, key}
//   side        what stands beside the stage
//   scoresKey   a value of the turn that changes when the scores may have, or null to show no side
//   emblem      its picture
// and may give `ending`, `setup` and `refereed`. What it leaves out, and any other game, is drawn from the JSON.

import { address, request } from "../api.js";
import { h } from "../dom.js";
import generic, { genericScene } from "./generic.js";

let TABLES = null;

function addStyle(path) {
  const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href: address(path) });
  return new Promise((done) => {
    link.onload = link.onerror = done;
    document.head.append(link);
  });
}

/** A module that does not load costs its own game its table, and no other. */
async function loadTable({ id, script, style, options }) {
  try {
    const [module] = await Promise.all([import(address(script)), style && addStyle(style)]);
    return [[id, { ...generic, ...module.default, options }]];
  } catch (error) {
    console.error(`The web module of ${id} did not load.`, error);
    return [];
  }
}

export async function loadTables() {
  const games = await request("GET", "/play/tables.json", { again: () => true });
  TABLES = new Map((await Promise.all(games.map(loadTable))).flat());
}

/** The ids of the games that have a table. Null until they have loaded. */
export function gamesWithTables() {
  return TABLES && [...TABLES.keys()];
}

export function tableFor(gameId) {
  return TABLES?.get(gameId) ?? generic;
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
