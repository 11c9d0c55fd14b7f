// The games that have a table of their own, in web/table.js of their folder. Each module gives:
//   views       for each view's `kind`, a function (view, seat) to a scene: {eyebrow, title, hint, body, key, byClock}
//   side        what stands beside the stage
//   scoresKey   a value of the turn that changes when the scores may have, or null to show no side
//   emblem      its picture
// and may give `ending`, `setup`, `refereed`, `rules(lines, options, players)`, which makes the rules true under a
// table's options, and `goesOn(options)`, for a game that goes on below its least players. What it leaves out, and any other game, is drawn from the JSON.

import { address, request } from "../api.js";
import { h } from "../dom.js";
import { gameRules } from "../text.js";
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

/** How to play, under these options. `players` is how many there are, where that is known. */
export function rulesList(game, options, players) {
  const lines = gameRules(game);
  return h("ol.rules", (tableFor(game.id).rules?.(lines, options, players) ?? lines).map((line) => h("li", line)));
}

export function tableRules({ game, session, turn }) {
  const present = turn.view.kind === "lobby" ? turn.view.players : session.players.filter((each) => !each.left);
  return rulesList(game, session.options, session.lesson_id && turn.status === "lobby" ? undefined : present.length);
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
