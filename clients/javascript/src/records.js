// What a turn does not hold: the session, with its names, and the scores. They are read again when they may differ.

import { ParlourError } from "./errors.js";
import { pause } from "./timing.js";

/** @import { Scores, Session, Turn } from "../contract.js" */

const REREAD_GAP_MS = 400;
const SMALL_TABLE = 12;
const IDLE_REREAD_MS = 15_000;
const IDLE_REREAD_MS_A_PLAYER = 500; // so a class of any size makes two such reads a second between them

/**
 * Runs `read` now, or once more after the run under way, however often it is asked meanwhile.
 * @param {() => Promise<void>} read
 * @param {AbortSignal} signal
 */
function coalesced(read, signal) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    while (wanted && !signal.aborted) {
      wanted = false;
      await read().catch((error) => {
        if (!(error instanceof ParlourError)) throw error; // the feed tells of a dead token
      });
      await pause(REREAD_GAP_MS, signal);
    }
    running = false;
  };
}

/** The records of one session. */
export class Records {
  /** @type {Session | null} */
  session = null;
  /** @type {Scores | null} */
  scores = null;
  /** @type {Map<string, string | undefined>} */
  #names = new Map();
  #stopped = new AbortController();
  #scoresKey;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #idleTimer;
  #asleep = false;

  /**
   * @param {(route: string, signal: AbortSignal) => Promise<any>} read
   * @param {(turn: Turn) => unknown} scoresKey
   * @param {() => void} onChange
   */
  constructor(read, scoresKey, onChange) {
    const { signal } = this.#stopped;
    this.#scoresKey = scoresKey;
    this.readSession = coalesced(async () => {
      /** @type {Session} */
      const session = await read("", signal);
      this.session = session;
      this.#learnNames([...session.players, ...session.spectators]);
      this.#rereadWhenIdle();
      onChange();
    }, signal);
    this.readScores = coalesced(async () => {
      this.scores = await read("/scores", signal);
      onChange();
    }, signal);
  }

  /** @param {string} playerId */
  name(playerId) {
    if (!this.#names.has(playerId)) {
      this.#names.set(playerId, undefined); // it is asked for once
      void this.readSession();
    }
    return this.#names.get(playerId);
  }

  /**
   * @param {Turn} turn
   * @param {Turn | null} before
   */
  follow(turn, before) {
    if (turn.view.kind === "lobby") this.#learnNames(turn.view.players);
    if (turn.you.player_id && turn.you.name) this.#names.set(turn.you.player_id, turn.you.name);
    const newStatus = !before || turn.status !== before.status;
    if (newStatus || this.#rosterMayDiffer(turn, before)) void this.readSession();
    const key = this.#scoresKey(turn);
    if (newStatus || (key !== null && key !== this.#scoresKey(before))) void this.readScores();
  }

  sleep() {
    this.#asleep = true;
    clearTimeout(this.#idleTimer);
  }

  wake() {
    this.#asleep = false;
    this.#rereadWhenIdle();
  }

  stop() {
    this.sleep();
    this.#stopped.abort();
  }

  /**
   * A turn does not say who has left or was renamed. A small table looks at each step; a class of 300 must not.
   * @param {Turn} turn
   * @param {Turn} before
   */
  #rosterMayDiffer(turn, before) {
    if (turn.you.role === "host") return turn.cursor !== before.cursor;
    return turn.step !== before.step && (this.session?.players.length ?? 0) <= SMALL_TABLE;
  }

  #rereadWhenIdle() {
    clearTimeout(this.#idleTimer);
    if (this.#asleep || !this.session || this.session.ended_at) return;
    const ms = Math.max(IDLE_REREAD_MS, this.session.players.length * IDLE_REREAD_MS_A_PLAYER);
    this.#idleTimer = setTimeout(this.readSession, ms * (0.5 + Math.random()));
  }

  /** @param {{player_id: string, name: string}[]} people */
  #learnNames(people) {
    for (const { player_id, name } of people) this.#names.set(player_id, name);
  }
}
