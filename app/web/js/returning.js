// Whoever joins again under their own name, as after Back, is offered the seat that they have.

import { Problem, client } from "./api.js";
import { recentSeats } from "./places.js";

/** @type {{token: string, typedName: string}[]} Those of this page, for where storage is blocked. */
const joinedHere = [];

const foldName = (/** @type {string} */ name) => name.normalize("NFKC").trim().replaceAll(/\s+/g, " ").toLowerCase();
const foldCode = (/** @type {string} */ code) => code.replaceAll(/[^a-z0-9]/gi, "").toUpperCase();

/** @param {{token: string, typedName: string}} seat */
export function noteJoin(seat) {
  joinedHere.push(seat);
}

/**
 * The server is asked, since the seat may have been given up, and the code replaced.
 * @param {string} token
 * @param {string} code
 * @param {string} role
 */
async function sitsAt(token, code, role) {
  try {
    const me = await client.me(token);
    const path = me.lesson_id ? `/v1/lessons/${me.lesson_id}` : `/v1/sessions/${me.session_id}`;
    const found = await client.request("GET", path, { token });
    return found.code === foldCode(code) && (role === "spectator" || me.role === "player" || Boolean(me.lesson_id));
  } catch (error) {
    if (error instanceof Problem && !error.retryable) return false;
    throw error;
  }
}

/**
 * The token of a seat that was taken on this device, under this name, in the game that has this code.
 * @param {string} code
 * @param {string} name
 * @param {string} role
 */
export async function seatHeld(code, name, role) {
  const isNamesake = (seat) => [seat.name, seat.typedName].some((each) => each && foldName(each) === foldName(name));
  const tokens = new Set([...recentSeats(), ...joinedHere].filter(isNamesake).map((seat) => seat.token));
  for (const token of tokens) if (await sitsAt(token, code, role)) return token;
  return null;
}
