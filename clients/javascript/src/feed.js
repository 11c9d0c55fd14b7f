// Follows a document that the server gives at PATH and streams at PATH/stream: a caller's turn, or a lesson.

import { ConnectionClaim } from "./connections.js";
import { ParlourError, isGone } from "./errors.js";
import { eventReader } from "./events.js";
import { Watchdog, backoffMs, pause } from "./timing.js";

/** @import { Http } from "./http.js" */

/**
 * @template T
 * @typedef {object} FeedListener
 * @property {(value: T) => void} onValue Each copy that arrives, changed or not.
 * @property {() => void} onOffline
 * @property {() => void} onGone The token is dead, or the document was deleted. The feed has stopped.
 * @property {() => number} dueInMs How soon the document must change by itself, or Infinity.
 */

const ANSWER_MS = 5000; // for a stream's first event, and for a long poll's reply once its wait is over
const OVERDUE_MS = 3000;
const POLLING_SPELL_MS = 60_000;
const POLL_GAP_MS = 3000;
const CROWDED_GAP_MS = 1000;
const MAX_WAIT_MS = 25_000;

/**
 * It reads the document, and then streams it. Where a stream cannot be had or falls silent, it long-polls for a while.
 * While the browser's other pages hold its connections, it reads each second.
 * After any fault it begins again with a plain read, which tells a dead token from a lost network.
 * @template {object} T
 */
export class Feed {
  #http;
  #path;
  #token;
  #listener;
  #running = new AbortController();
  /** @type {(T & {cursor?: string}) | null} */
  #latest = null;
  #asleep = false;
  #stopped = false;
  #failures = 0;
  #pollUntil = 0;

  /**
   * @param {Http} http
   * @param {string} path
   * @param {string} token
   * @param {FeedListener<T>} listener
   */
  constructor(http, path, token, listener) {
    this.#http = http;
    this.#path = path;
    this.#token = token;
    this.#listener = listener;
    this.wake();
  }

  /** Catch up now. A request that was under way when the device slept may never be answered, so none is awaited. */
  wake() {
    if (this.#stopped) return;
    this.#running.abort();
    this.#running = new AbortController();
    this.#asleep = false;
    this.#failures = 0;
    void this.#follow(this.#running.signal);
  }

  /** Let go of the connection, as soon as the document has been read once. */
  sleep() {
    this.#asleep = true;
    if (this.#latest) this.#running.abort();
  }

  stop() {
    this.#stopped = true;
    this.#running.abort();
  }

  /** @param {AbortSignal} signal */
  async #follow(signal) {
    const claim = new ConnectionClaim(this.#http.url, signal);
    while (!signal.aborted) {
      let reached = false;
      let retryAfterMs = 0;
      try {
        await this.#read("", this.#http.timeoutMs, signal);
        reached = true;
        if (!claim.granted) {
          this.#failures = 0;
          await pause(CROWDED_GAP_MS, signal);
          continue;
        }
        claim.onLost = () => this.wake(); // which lets go of the connection, and joins the back of the queue
        while (!signal.aborted && !this.#mayStream()) await this.#poll(signal);
        if (!signal.aborted) await this.#stream(signal);
      } catch (error) {
        if (signal.aborted) return;
        if (!reached && isGone(error)) {
          this.stop();
          return this.#listener.onGone();
        }
        if (!(error instanceof ParlourError)) throw error;
        if (!reached) this.#listener.onOffline();
        retryAfterMs = error.retryAfterMs;
      }
      await pause(Math.max(retryAfterMs, backoffMs(this.#failures++)), signal);
    }
  }

  #mayStream() {
    return this.#http.canStream && performance.now() >= this.#pollUntil;
  }

  /** How long silence is believable. */
  #patienceMs() {
    return Math.min(this.#http.silenceMs, Math.max(this.#listener.dueInMs(), 0) + OVERDUE_MS);
  }

  #answerMs() {
    return Math.min(ANSWER_MS, this.#http.timeoutMs);
  }

  /**
   * @param {T} value
   * @param {AbortSignal} signal
   */
  #deliver(value, signal) {
    if (signal.aborted) return;
    this.#latest = value;
    this.#listener.onValue(value);
    if (this.#asleep) this.#running.abort();
  }

  /**
   * @param {string} query
   * @param {number} timeoutMs
   * @param {AbortSignal} signal
   */
  async #read(query, timeoutMs, signal) {
    const options = { token: this.#token, timeoutMs, signal, again: () => false };
    this.#deliver(await this.#http.request("GET", this.#path + query, options), signal);
  }

  /** @param {AbortSignal} signal */
  async #poll(signal) {
    const cursor = this.#latest?.cursor;
    const waitMs = Math.round(Math.min(this.#patienceMs(), MAX_WAIT_MS));
    const query = cursor ? `?after=${encodeURIComponent(cursor)}&wait=${waitMs / 1000}` : "";
    const nextAt = performance.now() + Math.min(POLL_GAP_MS, waitMs);
    await this.#read(query, waitMs + this.#answerMs(), signal);
    this.#failures = 0;
    // A server that is stopping answers at once, and so does one that has no cursor to wait on.
    if (this.#latest?.cursor === cursor && performance.now() < nextAt) await pause(nextAt - performance.now(), signal);
  }

  /** @param {AbortSignal} signal */
  async #stream(signal) {
    const watchdog = new Watchdog(this.#answerMs(), signal);
    let events = 0;
    const read = eventReader((data) => {
      this.#deliver(JSON.parse(data), signal);
      events++;
    });
    try {
      await this.#http.stream(`${this.#path}/stream`, this.#token, watchdog, (text) => {
        if (events > 0) this.#failures = 0; // a stream that always breaks after its first event is not sound
        read(text);
        if (events > 0 && !signal.aborted) watchdog.reset(this.#patienceMs());
      });
    } finally {
      const useless = events === 0 || watchdog.expired; // as behind a proxy that blocks streams or holds them back
      if (useless && !signal.aborted) this.#pollUntil = performance.now() + POLLING_SPELL_MS;
    }
  }
}
