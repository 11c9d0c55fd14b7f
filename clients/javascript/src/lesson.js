// A lesson as its host has it: the class and all its tables on one connection, and the controls.

import { closed, isGone, throwLater } from "./errors.js";
import { Feed } from "./feed.js";
import { Follower } from "./follower.js";
import { Seat } from "./seat.js";

/** @import { AttemptCreate, LessonPlayer, LessonPlayerCreate, LessonPlayerUpdate } from "../contract.js" */
/** @import { LessonDescription, LessonResults, LessonStart, LessonUpdate, RoundCreate } from "../contract.js" */
/** @import { SeatGrant, Session } from "../contract.js" */
/** @import { Http, RequestOptions } from "./http.js" */
/** @import { KeyValueStorage } from "./pending.js" */
/** @import { SeatOptions } from "./seat.js" */

/**
 * @typedef {object} LessonOptions
 * @property {string} [id] The lesson's. An API key needs it, and the host's token does not.
 * @property {boolean} [sleepWhenHidden] As for a seat.
 */

/**
 * @typedef {object} LessonState
 * @property {LessonDescription | null} lesson Null until it has come.
 * @property {boolean} online False while the server cannot be reached.
 * @property {boolean} gone The token hosts no lesson, or the lesson was deleted. Nothing more will come.
 */

export class Lesson {
  #http;
  #storage;
  /** @type {Follower<LessonState>} */
  #follower;
  /** @type {Feed<LessonDescription> | null} */
  #feed = null;
  #asleep = false;
  /** The `changed_at` of a reply that the feed has yet to catch up with. */
  #aheadUntilMs = 0;
  /** @type {{identity: string, reply: Promise<any>} | null} */
  #lastCommand = null;

  /**
   * Use `client.lesson(token)`.
   * @param {Http} http
   * @param {string} token
   * @param {LessonOptions & {storage?: KeyValueStorage}} options
   */
  constructor(http, token, { id, storage, sleepWhenHidden = true }) {
    this.#follower = new Follower(http, token, /** @type {LessonState} */ ({ lesson: null, online: true, gone: false }));
    /** @readonly */
    this.token = token;
    this.#http = http;
    this.#storage = storage;
    this.#follower.watchPage(this, sleepWhenHidden);
    this.#start(id).catch(throwLater);
  }

  /** A new object after each change, and the same one until then. */
  get state() {
    return this.#follower.state;
  }

  /**
   * Call `listener` now, and after each change. The function that is returned stops that.
   * @type {(listener: (state: LessonState) => void) => () => void}
   */
  subscribe = (listener) => this.#follower.subscribe(listener);

  /**
   * The lesson as it is, or else as it next is, when it passes the test. It rejects once it is closed or gone.
   * @param {(lesson: LessonDescription) => unknown} [test]
   * @returns {Promise<LessonDescription>}
   */
  until(test = () => true) {
    return this.#follower.until(({ lesson }) => lesson, test);
  }

  /**
   * Start, pause, resume or finish every table. `start` may take `{seat: "all"}`.
   * @param {"start" | "pause" | "resume" | "finish"} name
   * @param {LessonStart} [body]
   */
  control(name, body) {
    return this.#change("POST", `/${name}`, body);
  }

  /**
   * Play again, at new tables with new deals.
   * @param {RoundCreate} [body]
   */
  nextRound(body) {
    return this.#change("POST", "/rounds", body);
  }

  /** @param {LessonUpdate} changes */
  update(changes) {
    return this.#change("PATCH", "", changes);
  }

  /** Get a new join code. The old one dies, and all keep their seats. */
  replaceCode() {
    return this.#change("POST", "/code");
  }

  /**
   * Enrol a pupil. Their `token` is shown only here, and is null where the lesson has `claiming`.
   * @param {LessonPlayerCreate} body
   * @returns {Promise<SeatGrant>}
   */
  addPlayer(body) {
    return this.request("POST", "/players", { body });
  }

  /**
   * Rename, group or place a pupil, or set their time or their grade.
   * @param {string} playerId
   * @param {LessonPlayerUpdate} changes
   * @returns {Promise<LessonPlayer>}
   */
  updatePlayer(playerId, changes) {
    return this.#command("PATCH", playerRoute(playerId), changes);
  }

  /**
   * A pupil's token dies, and any grade that they have stays.
   * @param {string} playerId
   */
  removePlayer(playerId) {
    return this.#remove(playerRoute(playerId));
  }

  /**
   * @param {string} playerId
   * @returns {Promise<SeatGrant & {token: string}>}
   */
  replaceToken(playerId) {
    return this.#command("POST", `${playerRoute(playerId)}/token`);
  }

  /**
   * Give a pupil a retake, or with `closes_at` an extension.
   * @param {string} playerId
   * @param {AttemptCreate} [body]
   * @returns {Promise<Session>}
   */
  startAttempt(playerId, body) {
    return this.#command("POST", `${playerRoute(playerId)}/attempts`, body);
  }

  /** @returns {Promise<LessonResults>} */
  results() {
    return this.request("GET", "/results");
  }

  /**
   * The gradebook as a file.
   * @param {"csv" | "xlsx" | "html"} format
   * @param {{table?: "players" | "questions" | "answers"}} [more] Which table a CSV file holds.
   * @returns {Promise<{blob: Blob, filename: string}>}
   */
  async download(format, { table = "players" } = {}) {
    const { blob, headers } = await this.request("GET", `/results?format=${format}&table=${table}`, { file: true });
    const named = /filename="([^"]+)"/.exec(headers.get("Content-Disposition") ?? "");
    return { blob, filename: named?.[1] ?? `results.${format}` };
  }

  /**
   * The host's seat at one table, to watch or referee it. It has a connection of its own, so close it after use.
   * @param {string} sessionId
   * @param {SeatOptions} [options]
   */
  table(sessionId, options = {}) {
    return new Seat(this.#http, this.token, { ...options, sessionId, storage: this.#storage });
  }

  /** Delete the lesson, with its tables and its gradebook. */
  async delete() {
    await this.#remove("");
    this.#giveUp();
  }

  /**
   * Any route under the lesson, such as `/erasures`. It is retried until `close`.
   * @param {string} method
   * @param {string} route
   * @param {RequestOptions} [options]
   * @returns {Promise<any>}
   */
  async request(method, route, options) {
    const { id } = await this.until();
    return this.#follower.call(method, `/v1/lessons/${id}${route}`, options);
  }

  /** Let go of the connection, as when an app goes to the background. */
  sleep() {
    this.#asleep = true;
    this.#feed?.sleep();
  }

  /** Connect again, and catch up at once. */
  wake() {
    this.#asleep = false;
    this.#feed?.wake();
  }

  /** End every request and timer. The lesson goes on. */
  close() {
    this.#feed?.stop();
    this.#follower.close();
  }

  /** @param {string | undefined} givenId */
  async #start(givenId) {
    const me = givenId ? { lesson_id: givenId, role: "host" } : await this.#follower.identify();
    if (this.#follower.signal.aborted) return;
    if (!me?.lesson_id || me.role !== "host") return this.#giveUp();
    this.#feed = new Feed(this.#http, `/v1/lessons/${encodeURIComponent(me.lesson_id)}`, this.token, {
      onValue: (lesson) => this.#take(lesson),
      onOffline: () => this.#follower.setOnline(false),
      onGone: () => this.#giveUp(),
      dueInMs: () => Infinity,
    });
    if (this.#asleep) this.sleep();
  }

  #giveUp() {
    this.#feed?.stop();
    this.#follower.update({ gone: true });
  }

  /** @param {LessonDescription} lesson */
  #take(lesson) {
    const overtaken = Date.parse(lesson.changed_at) < this.#aheadUntilMs;
    if (!overtaken) this.#aheadUntilMs = 0;
    if (overtaken || JSON.stringify(lesson) === JSON.stringify(this.state.lesson)) this.#follower.setOnline(true);
    else this.#follower.update({ lesson, online: true });
  }

  /**
   * A command whose reply is the lesson. That becomes the state, unless the feed has brought something as new.
   * @param {string} method
   * @param {string} route
   * @param {unknown} [body]
   * @returns {Promise<LessonDescription>}
   */
  async #change(method, route, body) {
    const before = this.state.lesson;
    const lesson = await this.#command(method, route, body);
    const [shown, changedMs] = [this.state.lesson, Date.parse(lesson.changed_at)];
    if (!shown || shown === before || changedMs > Date.parse(shown.changed_at)) {
      this.#take(lesson);
      this.#aheadUntilMs = changedMs;
    }
    return lesson;
  }

  /**
   * A second tap joins the first, so that it opens no second round or attempt.
   * @param {string} method
   * @param {string} route
   * @param {unknown} [body]
   */
  #command(method, route, body) {
    if (this.#follower.signal.aborted) return Promise.reject(closed(this.#http.language));
    const identity = JSON.stringify([method, route, body]);
    if (this.#lastCommand?.identity === identity) return this.#lastCommand.reply;
    const reply = this.request(method, route, { body }).finally(() => {
      if (this.#lastCommand?.reply === reply) this.#lastCommand = null;
    });
    this.#lastCommand = { identity, reply };
    return reply;
  }

  /**
   * A DELETE has no idempotency key. Where a retry finds nothing left, the first try did the work.
   * @param {string} route
   */
  async #remove(route) {
    let retried = false;
    try {
      await this.request("DELETE", route, { again: () => (retried = true) });
    } catch (error) {
      if (!(retried && isGone(error))) throw error;
    }
  }
}

/** @param {string} playerId */
function playerRoute(playerId) {
  return `/players/${encodeURIComponent(playerId)}`;
}
