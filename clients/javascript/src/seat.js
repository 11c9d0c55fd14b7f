// All that one token knows and does: its turn, its session, the scores, and its moves.

import { ParlourError, closed, isGone, throwLater } from "./errors.js";
import { Feed } from "./feed.js";
import { newIdempotencyKey } from "./http.js";
import { PendingMoves } from "./pending.js";
import { Records } from "./records.js";
import { backoffMs, pause } from "./timing.js";

/** @import { Action, Scores, Session, Turn } from "../contract.js" */
/** @import { Http, RequestOptions } from "./http.js" */
/** @import { KeyValueStorage, PendingMove } from "./pending.js" */

/**
 * @typedef {object} SeatOptions
 * @property {(turn: Turn) => unknown} [scoresKey] The scores are read when the status changes, and when this value
 *   does and is not null.
 * @property {boolean} [sleepWhenHidden] By default a hidden page lets go of its connection, since a browser has six
 *   to a server for all of its tabs.
 */

/**
 * @typedef {object} SeatState
 * @property {Turn | null} turn Null until the first has come, and again on the way to a rematch.
 * @property {Session | null} session
 * @property {Scores | null} scores
 * @property {readonly PendingMove[]} pending The moves that the server has not answered yet.
 * @property {boolean} online False while the server cannot be reached.
 * @property {boolean} gone The token is dead, or its session was deleted. Nothing more will come.
 */

// Restored moves go before the first turn is read, so that it does not ask for them again.
const HEAD_START_MS = 2000;

/**
 * @template T
 * @param {Set<(value: T) => void>} listeners
 * @param {() => T} latest It is asked for each listener, since the one before may have changed it.
 */
function tell(listeners, latest) {
  for (const listener of [...listeners]) {
    try {
      if (listeners.has(listener)) listener(latest());
    } catch (error) {
      throwLater(error);
    }
  }
}

export class Seat {
  /** @type {SeatState} */
  #state = { turn: null, session: null, scores: null, pending: [], online: true, gone: false };
  #http;
  #scoresKey;
  #pending;
  /** @type {{id: string, feed: Feed<Turn>, records: Records} | null} */
  #following = null;
  /** @type {Set<string>} The sessions that turned this token away. */
  #lost = new Set();
  /** @type {Map<string, Promise<Turn>>} */
  #sending = new Map();
  /** @type {Set<(state: SeatState) => void>} */
  #subscribers = new Set();
  /** @type {Set<(error: unknown) => void>} */
  #errorListeners = new Set();
  #closing = new AbortController();
  #clockOffsetMs = Date.now() - performance.now();
  #asleep = false;

  /**
   * Use `client.seat(token)`.
   * @param {Http} http
   * @param {string} token
   * @param {SeatOptions & {storage?: KeyValueStorage}} options
   */
  constructor(http, token, { storage, scoresKey = () => null, sleepWhenHidden = true }) {
    if (typeof token !== "string" || !token) throw new TypeError(`A seat needs its token, and got "${token}".`);
    /** @readonly */
    this.token = token;
    this.#http = http;
    this.#scoresKey = scoresKey;
    this.#pending = new PendingMoves(storage, token, (error) => tell(this.#errorListeners, () => error));
    if (typeof document !== "undefined") this.#watchPage(sleepWhenHidden);
    this.#start().catch(throwLater);
  }

  /** A new object after each change, and the same one until then. */
  get state() {
    return this.#state;
  }

  /**
   * Call `listener` now, and after each change. The function that is returned stops that.
   * @type {(listener: (state: SeatState) => void) => () => void}
   */
  subscribe = (listener) => {
    listener(this.#state);
    this.#subscribers.add(listener);
    return () => void this.#subscribers.delete(listener);
  };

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
    return new Promise((resolve, reject) => {
      const look = () => {
        try {
          const { turn, gone } = this.#state;
          if (gone) throw new ParlourError(0, { code: "closed", detail: "The token is dead, or its session deleted." });
          if (this.#closing.signal.aborted) throw closed();
          if (!turn || !test(turn)) return;
          resolve(turn);
        } catch (error) {
          reject(error);
        }
        this.#subscribers.delete(look);
      };
      this.#subscribers.add(look);
      look();
    });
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
    const deadline = this.#state.turn?.deadline;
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
    if (this.#closing.signal.aborted) throw closed();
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
    return this.#call(method, `/v1/sessions/${id}${route}`, options);
  }

  /** Read the session again, as after a change to it that no turn shows. */
  refresh() {
    void this.#following?.records.readSession();
  }

  /** Let go of the connection, as when an app goes to the background. Moves that are under way go on. */
  sleep() {
    this.#asleep = true;
    this.#following?.feed.sleep();
    this.#following?.records.sleep();
  }

  /** Connect again, and catch up at once. */
  wake() {
    if (this.#closing.signal.aborted || this.#state.gone) return;
    this.#asleep = false;
    this.#following?.feed.wake();
    this.#following?.records.wake();
  }

  /** End every request and timer. The seat stays taken, and a pending move stays in storage for the next time. */
  close() {
    this.#closing.abort();
    this.#leave();
    tell(this.#subscribers, () => this.#state);
    this.#subscribers.clear();
  }

  /** @param {boolean} sleepWhenHidden */
  #watchPage(sleepWhenHidden) {
    const adapt = () => (sleepWhenHidden && document.hidden ? this.sleep() : this.wake());
    document.addEventListener("visibilitychange", adapt, { signal: this.#closing.signal });
    addEventListener("online", adapt, { signal: this.#closing.signal });
    adapt();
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
        if (!this.#closing.signal.aborted) tell(this.#errorListeners, () => error);
      });
    }
  }

  /** Go where the server says that this token plays. */
  async #findSession() {
    for (let failures = 1; !this.#closing.signal.aborted; failures++) {
      try {
        const { session_id: id } = await this.#call("GET", "/v1/me", {});
        return this.#enter(id);
      } catch (error) {
        if (!(error instanceof ParlourError)) throw error;
        if (isGone(error) || error.code === "forbidden") return this.#giveUp();
        this.#update({ online: false }); // a fault of the server or of a proxy says nothing about the token
        await pause(backoffMs(failures), this.#closing.signal);
      }
    }
  }

  /** @param {string} id */
  #enter(id) {
    if (this.#closing.signal.aborted) return;
    if (this.#lost.has(id)) return this.#giveUp();
    this.#leave();
    const path = `/v1/sessions/${id}`;
    const records = new Records(
      (route, signal) => this.#call("GET", path + route, { signal }),
      this.#scoresKey,
      () => this.#update(),
    );
    /** @type {Feed<Turn>} */
    const feed = new Feed(this.#http, `${path}/turn`, this.token, {
      onValue: (turn) => this.#take(turn),
      onOffline: () => this.#setOnline(false),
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
    if (turn.version !== this.#state.turn?.version) this.#take(turn);
    return turn;
  }

  /** @param {Turn} turn */
  #take(turn) {
    const following = this.#following;
    if (!following || turn?.session_id !== following.id) return;
    const before = this.#state.turn;
    if (before && turn.version < before.version) return this.#setOnline(true); // another copy has overtaken it
    this.#clockOffsetMs = Date.parse(turn.server_time) - performance.now();
    if (turn.version === before?.version && turn.cursor === before.cursor) return this.#setOnline(true);
    if (!turn.rematch) following.records.follow(turn, before);
    this.#update({ turn, online: true });
    if (turn.rematch) this.#enter(turn.rematch);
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
    const sent = this.#call("POST", path, { ...options, body: { step, action }, idempotencyKey }).then(
      (turn) => {
        this.#takeReply(turn);
        settle();
        return turn;
      },
      (error) => {
        if (!this.#closing.signal.aborted) settle();
        throw error;
      },
    );
    this.#sending.set(identity(move), sent);
    return sent;
  }

  /**
   * @param {string} method
   * @param {string} path
   * @param {RequestOptions} options
   */
  async #call(method, path, { again = () => true, ...options }) {
    const reply = await this.#http.request(method, path, {
      token: this.token,
      signal: this.#closing.signal,
      ...options,
      again: (failures, error) => {
        const goesOn = !this.#closing.signal.aborted && again(failures, error);
        if (goesOn && error.status !== 429) this.#setOnline(false);
        return goesOn;
      },
    });
    this.#setOnline(true);
    return reply;
  }

  /** @param {boolean} online */
  #setOnline(online) {
    if (online !== this.#state.online) this.#update({ online });
  }

  /** @param {Partial<SeatState>} changes */
  #update(changes = {}) {
    if (this.#closing.signal.aborted) return;
    const { session = null, scores = null } = this.#following?.records ?? {};
    this.#state = { ...this.#state, session, scores, pending: this.#pending.moves, ...changes };
    tell(this.#subscribers, () => this.#state);
  }
}

/** @param {Pick<PendingMove, "sessionId" | "step" | "action">} move */
function identity({ sessionId, step, action }) {
  return JSON.stringify([sessionId, step, action]);
}
