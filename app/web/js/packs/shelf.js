// The packs that the host can use again: those made in this browser, whose tokens it keeps, and those of their key.

import { client } from "../api.js";
import { allItems } from "../background.js";
import { heldKey, withKey } from "../host/key.js";
import { isSharedComputer } from "../host/memory.js";
import { deviceStorage, tabStorage } from "../places.js";

/** @import { Pack } from "parlour-client" */

/** @typedef {Pick<Pack, "id" | "kind" | "title" | "size" | "language" | "created_at"> & {pack_token?: string}} Shelved */

/** For where storage is blocked. @type {Map<string, Shelved>} */
const ofThisPage = new Map();

/** @returns {Shelved[]} */
const listIn = (storage) => storage.get("packs") ?? [];

export function packsHere() {
  const stored = [...listIn(tabStorage), ...listIn(deviceStorage)];
  return [...new Map([...ofThisPage.values(), ...stored].map((each) => [each.id, each])).values()];
}

/** @param {string} id */
export const packHere = (id) => packsHere().find((each) => each.id === id);

/** @param {string} id */
export function forgetPack(id) {
  ofThisPage.delete(id);
  for (const storage of [tabStorage, deviceStorage]) storage.set("packs", listIn(storage).filter((each) => each.id !== id));
}

/**
 * Note a new pack, or the new title and size of one that is here.
 * @param {Shelved} pack
 */
export function rememberPack({ id, kind, title, size, language, created_at, pack_token = packHere(id)?.pack_token }) {
  if (!pack_token) return;
  const pack = { id, kind, title, size, language, created_at, pack_token };
  const storage = isSharedComputer() ? tabStorage : deviceStorage;
  forgetPack(id);
  ofThisPage.set(id, pack);
  storage.set("packs", [...listIn(storage), pack]);
}

/** @param {string} id */
export const tokenFor = (id) => packHere(id)?.pack_token ?? heldKey();

/** @param {string} id */
export const readPack = (id) => client.getPack(id, tokenFor(id));

/** @param {string} id */
export async function deletePack(id) {
  try {
    await client.request("DELETE", `/v1/packs/${id}`, { token: tokenFor(id) });
  } catch (problem) {
    if (!isGone(problem)) throw problem;
  }
  forgetPack(id);
}

/** A pack's token dies with it, so a deleted pack may be refused in either way. */
export const isGone = (problem) => problem.status === 404 || problem.status === 401;

/**
 * It asks for a key if none is held.
 * @returns {Promise<Shelved[]>}
 */
export const packsOfKey = () => allItems((query) => withKey("GET", `/v1/packs?${query}`));
