// The games and lessons that were hosted in this browser, with their tokens. On a shared computer, only the tab has them.

import { deviceStorage, forgetSeat, tabStorage } from "../places.js";

/**
 * @typedef {object} Hosted
 * @property {string} id A session's or a lesson's.
 * @property {string} game
 * @property {string} created_at
 * @property {string} token
 * @property {string} [plays] The token of the host's own seat, if they play too.
 * @property {Record<string, string | null>} [seats] The tokens of a lesson's pupils, by player id.
 */

/** @returns {Hosted[]} */
const listIn = (storage) => storage.get("hosted") ?? [];

/** @param {(list: Hosted[]) => Hosted[]} change */
function changeAll(change) {
  for (const storage of [tabStorage, deviceStorage]) storage.set("hosted", change(listIn(storage)));
}

export const isSharedComputer = () => Boolean(deviceStorage.get("shared"));

/** Newest first. */
export function hostedHere() {
  const byId = new Map([...listIn(tabStorage), ...listIn(deviceStorage)].map((each) => [each.id, each]));
  return [...byId.values()].sort((a, b) => b.created_at.localeCompare(a.created_at));
}

/** @param {string} id */
export const isRemembered = (id) => hostedHere().some((each) => each.id === id);

/**
 * @param {{id: string, game: string, created_at: string}} record
 * @param {string} token
 */
export function rememberHosted({ id, game, created_at }, token, storage = isSharedComputer() ? tabStorage : deviceStorage) {
  const list = listIn(storage);
  if (!list.some((each) => each.id === id)) storage.set("hosted", [...list, { id, game, created_at, token }]);
}

/** Note a session that a host has come to, such as a rematch. A token that came by a link stays in its tab. */
export function noteHosted(record, token) {
  const isKept = listIn(deviceStorage).some((each) => each.token === token);
  rememberHosted(record, token, isKept ? deviceStorage : tabStorage);
}

/** @param {string} id */
export function forgetHosted(id) {
  const token = hostedHere().find((each) => each.id === id)?.token;
  changeAll((list) => list.filter((each) => each.id !== id));
  if (!hostedHere().some((each) => each.token === token)) forgetSeat(token);
}

/** On a shared computer nothing of the host's outlasts the tab, so what was kept moves there. */
export function setSharedComputer(shared) {
  const list = hostedHere();
  deviceStorage.set("shared", shared);
  tabStorage.set("hosted", shared ? list : []);
  deviceStorage.set("hosted", shared ? [] : list);
  const packs = [tabStorage, deviceStorage].flatMap((storage) => storage.get("packs") ?? []);
  tabStorage.set("packs", shared ? packs : []);
  deviceStorage.set("packs", shared ? [] : packs);
  if (shared) for (const { token } of list) forgetSeat(token);
}

/** @param {string | undefined} token The host's. */
export function keptOwnSeat(token) {
  return hostedHere().find((each) => each.token === token && each.plays)?.plays;
}

/**
 * @param {string} token The host's.
 * @param {string} plays That of the seat in which they play too.
 */
export function keepOwnSeat(token, plays) {
  changeAll((list) => list.map((each) => (each.token === token ? { ...each, plays } : each)));
}

// For a lesson that is not listed here, as one that was opened by a key.
const unlistedSeats = new Map();

/** @param {string} id The lesson's. */
export function keptSeats(id) {
  return { ...hostedHere().find((each) => each.id === id)?.seats, ...unlistedSeats.get(id) };
}

/**
 * @param {string} id The lesson's.
 * @param {{player_id: string, token: string | null}[]} granted
 */
export function keepSeats(id, granted) {
  const seats = { ...keptSeats(id), ...Object.fromEntries(granted.map((each) => [each.player_id, each.token])) };
  unlistedSeats.set(id, seats); // storage may also be blocked
  changeAll((list) => list.map((each) => (each.id === id ? { ...each, seats } : each)));
}
