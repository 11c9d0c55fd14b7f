// All that one token knows and does: its turn, its session, the scores, and its moves.

import { closed, throwLater } from "./errors.js";
import { Feed } from "./feed.js";
import { Follower, tell } from "./follower.js";
import { newIdempotencyKey } from "./http.js";
import { PendingMoves } from "./pending.js";
import { Records } from "./records.js";
import { pause } from "./timing.js";

/** @import { Action, LessonDescription, Scores, Session, Turn } from "../contract.js" */
/** @import { Http, RequestOptions } from "./http.js" */
/** @import { KeyValueStorage, PendingMove } from "./pending.js" */

/**
 * @typedef {object} SeatOptions
 * @property {(turn: Turn) => unknown} [scoresKey] The scores are read when the status changes, and when this value
 *   does and is not null.
 * @property {boolean} [sleepWhenHidden] By default a hidden page lets go of its connection, since a browser has six
 *   to a server for all of its tabs.
 * @property {string} [sessionId] Stay at this session, in place of going where the server says.
 */

/**
 * @typedef {object} SeatState
 * @property {Turn | null} turn Null until the first has come, and again on the way to a rematch.
 * @property {Session | null} session
 * @property {Scores | null} scores
 * @property {LessonDescription | null} lesson For a lesson's pupil: its dates, and their own row in `players`.
 * @property {readonly PendingMove[]} pending The moves that the server has not answered yet.
 * @property {boolean} online False while the server cannot be reached.
 * @property {boolean} gone The token is dead, or its session was deleted. Nothing more will come.
 */

// Restored moves go before the first turn is read, so that it does not ask for them again.
const HEAD_START_MS = 2000;

export class Seat {
  /** @type {Follower<SeatState>} */
  #follower;
  #http;
  #scoresKey;
  #onlySession;
  #pending;
  /** @type {{id: string, feed: Feed<Turn>, records: Records} | null} */
  #following = null;
  /** @type {Set<string>} The sessions that turned this token away since it last found its place. */
  #lost = new Set();
  /** @type {Map<string, Promise<Turn>>} */
  #sending = new Map();
  /** @type {Set<(error: unknown) => void>} */
  #errorListeners = new Set();
  /** @type {Promise<Session> | null} */
  #attempt = null;
  #clockOffsetMs = Date.now() - performance.now();
  #asleep = false;

  /**
   * Use `client.seat(token)`.
   * @param {Http} http
   * @param {string} token
   * @param {SeatOptions & {storage?: KeyValueStorage}} options
   */
  constructor(http, token, { storage, sessionId, scoresKey = () => null, sleepWhenHidden = true }) {
    /** @type {SeatState} */
    const state = { turn: null, session: null, scores: null, lesson: null, pending: [], online: true, gone: false };
    this.#follower = new Follower(http, token, state);
    /** @readonly */
    this.token = token;
    this.#http = http;
    this.#scoresKey = scoresKey;
    this.#onlySession = sessionId;
    this.#pending = new PendingMoves(storage, token, (error) => tell(this.#errorListeners, () => error));
    this.#follower.watchPage(this, sleepWhenHidden);
    this.#start().catch(throwLater);
  }

  /** A new object after each change, and the same one until then. */
  get state() {
    return this.#follower.state;
  }

  /**
   * Call `listener` now, and after each change. The function that is returned stops that.
   * @type {(listener: (state: SeatState) => void) => () => void}
   */
  subscribe = (listener) => this.#follower.subscribe(listener);

  /**
   * Hear of faults that no call of yours can throw: a restored move that was refused, or storage that failed.
   * @param {(error: unknown) => void} listener
   */
  onError(listener) {
    this.#errorListeners.add(listener);
    return () => void this.#errorListeners.delete(listener);
  }

  /**
   * The present turn, or else the next, that passes the test. It rejects once the seat is closed or gone.
   * @param {(turn: Turn) => unknown} [test]
   * @returns {Promise<Turn>}
   */
  until(test = () => true) {
    return this.#follower.until(({ turn }) => turn, test);
  }

  /**
   * A player's or a spectator's name. One that is not known yet is fetched, and subscribers are then called.
   * @param {string} playerId
   */
  name(playerId) {
    return this.#following?.records.name(playerId);
  }

  /** The server's time in Unix milliseconds. The device's own clock may be minutes off, and plays no part. */
  now() {
    return performance.now() + this.#clockOffsetMs;
  }

  /** The time until the turn's deadline, or null where it has none. */
  timeLeftMs() {
    const deadline = this.state.turn?.deadline;
    return deadline ? Math.max(Date.parse(deadline) - this.now(), 0) : null;
  }

  /**
   * Answer a turn, and get the next. The move is retried until the server answers, even after a reload, and is made
   * once. It never lands in a later step than that turn's. A second tap on the same move joins the first.
   * @template {Pick<Turn, "session_id" | "game" | "step">} T
   * @param {T} turn
   * @param {Action<T["game"]>} action
   * @param {Pick<RequestOptions, "again" | "keepalive">} [options]
   * @returns {Promise<Turn>}
   */
  async submit({ session_id: sessionId, step }, action, options = {}) {
    if (!step) throw new TypeError("This turn has no step to answer: the game has not started, or is over.");
    if (this.#follower.signal.aborted) throw closed(this.#http.language);
    const move = { sessionId, step, action: JSON.parse(JSON.stringify(action)) }; // the caller may reuse its object
    const underWay = this.#sending.get(identity(move));
    if (underWay) return underWay;
    const pending = { ...move, idempotencyKey: newIdempotencyKey(), madeAt: Date.now() };
    this.#pending.add(pending);
    const sent = this.#send(pending, options);
    this.#update();
    return sent;
  }

  /**
   * One of the host's controls. `skip` takes `{step}`, and may take a `player_id`.
   * @param {"start" | "pause" | "resume" | "skip" | "finish" | "abort"} name
   * @param {{step: string, player_id?: string}} [body]
   * @returns {Promise<Turn>}
   */
  async control(name, body) {
    return this.#takeReply(await this.request("POST", `/${name}`, { body }));
  }

  /**
   * Any route under the present session, such as `/events`. It is retried for as long as the seat is open.
   * @param {string} method
   * @param {string} route
   * @param {RequestOptions} [options]
   * @returns {Promise<any>}
   */
  async request(method, route, options = {}) {
    const id = this.#following?.id ?? (await this.until()).session_id;
    return this.#follower.call(method, `/v1/sessions/${id}${route}`, options);
  }

  /**
   * As a lesson's pupil, play once more while `attempts_left` allows. The seat then moves to the new table by itself.
   * A second tap joins the first.
   * @returns {Promise<Session>}
   */
  startAttempt() {
    this.#attempt ??= this.#requestAttempt().finally(() => (this.#attempt = null));
    return this.#attempt;
  }

  /** Read the session and the lesson again, as after a change to them that no turn shows. */
  refresh() {
    void this.#following?.records.readSession();
    void this.#following?.records.readLesson();
  }

  /** Let go of the connection, as when an app goes to the background. Moves that are under way go on. */
  sleep() {
    this.#asleep = true;
    this.#following?.feed.sleep();
    this.#following?.records.sleep();
  }

  /** Connect again, and catch up at once. */
  wake() {
    if (this.#follower.signal.aborted || this.state.gone) return;
    this.#asleep = false;
    this.#following?.feed.wake();
    this.#following?.records.wake();
  }

  /** End every request and timer. The seat stays taken, and a pending move stays in storage for the next time. */
  close() {
    this.#leave();
    this.#follower.close();
  }

  async #start() {
    const headStart = new AbortController();
    void this.#resend().finally(() => headStart.abort());
    await pause(HEAD_START_MS, headStart.signal);
    await this.#findSession();
  }

  async #resend() {
    const restored = await this.#pending.restore();
    if (restored.length > 0) this.#update();
    for (const move of restored) {
      await this.#send(move, {}).catch((error) => {
        if (!this.#follower.signal.aborted) tell(this.#errorListeners, () => error);
      });
    }
  }

  async #requestAttempt() {
    const me = await this.#follower.call("GET", "/v1/me");
    if (!me.lesson_id || !me.player_id) throw new TypeError("Only a lesson's pupil has attempts.");
    return this.#follower.call("POST", `/v1/lessons/${me.lesson_id}/players/${me.player_id}/attempts`);
  }

  /** Go where the server says that this token plays. */
  async #findSession() {
    const id = this.#onlySession ?? (await this.#follower.identify())?.session_id;
    if (id) this.#enter(id);
    else this.#giveUp();
  }

  /** @param {string} id */
  #enter(id) {
    if (this.#follower.signal.aborted) return;
    if (this.#lost.has(id)) return this.#giveUp();
    this.#leave();
    const path = `/v1/sessions/${id}`;
    const records = new Records(
      path,
      (address, signal) => this.#follower.call("GET", address, { signal }),
      this.#scoresKey,
      () => this.#update(),
    );
    /** @type {Feed<Turn>} */
    const feed = new Feed(this.#http, `${path}/turn`, this.token, {
      onValue: (turn) => this.#take(turn),
      onOffline: () => this.#follower.setOnline(false),
      onGone: () => {
        this.#lost.add(id);
        this.#findSession().catch(throwLater);
      },
      dueInMs: () => this.timeLeftMs() ?? Infinity,
    });
    this.#following = { id, feed, records };
    if (this.#asleep) this.sleep();
    this.#update({ turn: null });
  }

  #leave() {
    this.#following?.feed.stop();
    this.#following?.records.stop();
  }

  #giveUp() {
    this.#leave();
    this.#update({ gone: true });
  }

  /**
   * A reply may have been long on its way, so unless it is news it must not set the clock.
   * @param {Turn} turn
   */
  #takeReply(turn) {
    if (turn.version !== this.state.turn?.version) this.#take(turn);
    return turn;
  }

  /** @param {Turn} turn */
  #take(turn) {
    const following = this.#following;
    if (!following || turn?.session_id !== following.id) return;
    const before = this.state.turn;
    if (before && turn.version < before.version) return this.#follower.setOnline(true); // another copy has overtaken it
    this.#clockOffsetMs = Date.parse(turn.server_time) - performance.now();
    if (turn.version === before?.version && turn.cursor === before.cursor) return this.#follower.setOnline(true);
    const next = this.#onlySession ? null : turn.rematch;
    if (!next) {
      this.#lost.clear();
      following.records.follow(turn, before);
    }
    this.#update({ turn, online: true });
    if (next) this.#enter(next);
  }

  /**
   * @param {PendingMove} move
   * @param {RequestOptions} options
   */
  #send(move, options) {
    const { sessionId, step, action, idempotencyKey } = move;
    const path = `/v1/sessions/${sessionId}/submissions`;
    const settle = () => {
      this.#sending.delete(identity(move));
      this.#pending.remove(move);
      this.#update();
    };
    const sent = this.#follower.call("POST", path, { ...options, body: { step, action }, idempotencyKey }).then(
      (turn) => {
        this.#takeReply(turn);
        settle();
        return turn;
      },
      (error) => {
        if (!this.#follower.signal.aborted) settle();
        throw error;
      },
    );
    this.#sending.set(identity(move), sent);
    return sent;
  }

  /** @param {Partial<SeatState>} changes */
  #update(changes = {}) {
    const { session = null, scores = null, lesson = null } = this.#following?.records ?? {};
    this.#follower.update({ session, scores, lesson, pending: this.#pending.moves, ...changes });
  }
}

/** @param {Pick<PendingMove, "sessionId" | "step" | "action">} move */
function identity({ sessionId, step, action }) {
  return JSON.stringify([sessionId, step, action]);
}
