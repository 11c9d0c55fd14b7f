// What a turn does not hold: the session with its names, the scores and a pupil's lesson, read when they may differ.

import { ParlourError } from "./errors.js";
import { pause } from "./timing.js";

/** @import { LessonDescription, Scores, Session, Turn } from "../contract.js" */

const REREAD_GAP_MS = 400;
const SMALL_TABLE = 12;
const IDLE_REREAD_MS = 15_000;
const IDLE_REREAD_MS_A_PLAYER = 500; // so a class of any size makes two such reads a second between them
const OUT_OF_PLAY = ["lobby", "done", "absent"]; // views in which a pupil waits while the session goes on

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
  /** @type {LessonDescription | null} */
  lesson = null;
  /** @type {Turn | null} */
  #turn = null;
  /** @type {Map<string, string | undefined>} */
  #names = new Map();
  #stopped = new AbortController();
  #scoresKey;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #idleTimer;
  #asleep = false;

  /**
   * @param {string} path The session's.
   * @param {(path: string, signal: AbortSignal) => Promise<any>} read
   * @param {(turn: Turn) => unknown} scoresKey
   * @param {() => void} onChange
   */
  constructor(path, read, scoresKey, onChange) {
    const { signal } = this.#stopped;
    this.#scoresKey = scoresKey;
    this.readSession = coalesced(async () => {
      /** @type {Session} */
      const session = await read(path, signal);
      const isFirst = !this.session;
      this.session = session;
      this.#learnNames([...session.players, ...session.spectators]);
      this.#rereadWhenIdle();
      if (isFirst) void this.readLesson();
      onChange();
    }, signal);
    this.readScores = coalesced(async () => {
      this.scores = await read(`${path}/scores`, signal);
      onChange();
    }, signal);
    this.readLesson = coalesced(async () => {
      if (!this.#lessonId()) return;
      this.lesson = await read(`/v1/lessons/${this.#lessonId()}`, signal);
      this.#rereadWhenIdle();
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
    this.#turn = turn;
    if (turn.view.kind === "lobby") this.#learnNames(turn.view.players);
    if (turn.you.player_id && turn.you.name) this.#names.set(turn.you.player_id, turn.you.name);
    const newStatus = !before || turn.status !== before.status;
    if (newStatus || this.#rosterMayDiffer(turn, before)) void this.readSession();
    const key = this.#scoresKey(turn);
    if (newStatus || (key !== null && key !== this.#scoresKey(before))) void this.readScores();
    const newView = turn.view.kind !== before?.view.kind;
    if (this.session && (newStatus || (newView && this.#isOutOfPlay()))) void this.readLesson();
  }

  sleep() {
    this.#asleep = true;
    clearTimeout(this.#idleTimer);
  }

  wake() {
    this.#asleep = false;
    this.#rereadWhenIdle();
    if (this.lesson && this.#isOutOfPlay()) void this.readLesson();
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

  /** The host has a `Lesson` for this. */
  #lessonId() {
    return this.#turn && this.#turn.you.role !== "host" ? this.session?.lesson_id : null;
  }

  #isOutOfPlay() {
    return Boolean(this.session?.ended_at) || OUT_OF_PLAY.includes(this.#turn?.view.kind ?? "");
  }

  /** No turn tells a pupil who is waiting that a date was moved, or their grade corrected. */
  #reread = () => {
    if (!this.session?.ended_at) void this.readSession();
    if (this.#isOutOfPlay()) void this.readLesson();
  };

  #rereadWhenIdle() {
    clearTimeout(this.#idleTimer);
    if (this.#asleep || !this.session || (this.session.ended_at && !this.#lessonId())) return;
    const ms = Math.max(IDLE_REREAD_MS, this.session.players.length * IDLE_REREAD_MS_A_PLAYER);
    this.#idleTimer = setTimeout(this.#reread, ms * (0.5 + Math.random()));
  }

  /** @param {{player_id: string, name: string}[]} people */
  #learnNames(people) {
    for (const { player_id, name } of people) this.#names.set(player_id, name);
  }
}
