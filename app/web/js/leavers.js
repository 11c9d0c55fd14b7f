// Whoever has left or was removed leaves the shared screens: their name may be why. The host's downloads keep their row.

/** @import { Scores, Session } from "parlour-client" */

/**
 * @param {{session: Session | null}} seat
 * @param {string} playerId
 */
export function hasLeft({ session }, playerId) {
  return Boolean(session?.players.some((each) => each.player_id === playerId && each.left));
}

/**
 * The scores of those who are still there, who move up into the places that are free.
 * @param {Scores | null} scores
 * @param {Session | null} session It may know of a leaver before the scores do.
 */
export function withoutLeavers(scores, session) {
  /** @type {{player_id: string, left?: boolean, rank?: number | null}[]} */
  const rows = scores?.rows ?? [];
  const leavers = new Set(session?.players.filter((each) => each.left).map((each) => each.player_id));
  const gone = rows.filter((row) => row.left || leavers.has(row.player_id));
  if (gone.length === 0) return scores;
  const movedUp = (row) => ({ ...row, rank: row.rank - gone.filter(({ rank }) => rank && rank < row.rank).length });
  return { ...scores, rows: rows.filter((row) => !gone.includes(row)).map((row) => (row.rank ? movedUp(row) : row)) };
}
