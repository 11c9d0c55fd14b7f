// What a seat and a lesson have in common: a token, a state to subscribe to, and requests that outlast an outage.

import { ParlourError, closed, isGone, throwLater } from "./errors.js";
import { sentence } from "./sentences.js";
import { backoffMs, pause } from "./timing.js";

/** @import { Me } from "../contract.js" */
/** @import { Http, RequestOptions } from "./http.js" */

/**
 * @template T
 * @param {Set<(value: T) => void>} listeners
 * @param {() => T} latest It is asked for each listener, since the one before may have changed it.
 */
export function tell(listeners, latest) {
  for (const listener of [...listeners]) {
    try {
      if (listeners.has(listener)) listener(latest());
    } catch (error) {
      throwLater(error);
    }
  }
}

/** @template {{online: boolean, gone: boolean}} State */
export class Follower {
  #http;
  #token;
  /** @type {Set<(state: State) => void>} */
  #subscribers = new Set();
  #closing = new AbortController();
  /** It aborts on `close`. */
  signal = this.#closing.signal;

  /**
   * @param {Http} http
   * @param {string} token
   * @param {State} state
   */
  constructor(http, token, state) {
    if (typeof token !== "string" || !token) throw new TypeError(`A seat needs its token, and got "${token}".`);
    this.#http = http;
    this.#token = token;
    this.state = state;
  }

  /** @param {Partial<State>} changes */
  update(changes) {
    if (this.signal.aborted) return;
    this.state = { ...this.state, ...changes };
    tell(this.#subscribers, () => this.state);
  }

  /** @param {boolean} online */
  setOnline(online) {
    if (online !== this.state.online) this.update(/** @type {Partial<State>} */ ({ online }));
  }

  /** @param {(state: State) => void} listener */
  subscribe(listener) {
    listener(this.state);
    this.#subscribers.add(listener);
    return () => void this.#subscribers.delete(listener);
  }

  /**
   * The present value of a part of the state, or else the next, that is not null and passes the test.
   * @template T
   * @param {(state: State) => T | null} pick
   * @param {(value: T) => unknown} test
   * @returns {Promise<T>}
   */
  until(pick, test) {
    return new Promise((resolve, reject) => {
      const look = () => {
        try {
          if (this.state.gone) {
            throw new ParlourError(0, { code: "closed", detail: sentence("gone", this.#http.language) });
          }
          if (this.signal.aborted) throw closed(this.#http.language);
          const value = pick(this.state);
          if (!value || !test(value)) return;
          resolve(value);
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
   * A request with the token, retried until `close`.
   * @param {string} method
   * @param {string} path
   * @param {RequestOptions} [options]
   */
  async call(method, path, { again = () => true, ...options } = {}) {
    const reply = await this.#http.request(method, path, {
      token: this.#token,
      signal: this.signal,
      ...options,
      again: (failures, error) => {
        const goesOn = !this.signal.aborted && again(failures, error);
        if (goesOn && error.status !== 429) this.setOnline(false);
        return goesOn;
      },
    });
    this.setOnline(true);
    return reply;
  }

  /**
   * Ask whose token this is, until the server says. Null if it is nobody's, or after `close`.
   * @returns {Promise<Me | null>}
   */
  async identify() {
    for (let failures = 1; !this.signal.aborted; failures++) {
      try {
        return await this.call("GET", "/v1/me");
      } catch (error) {
        if (!(error instanceof ParlourError)) throw error;
        if (isGone(error) || error.code === "forbidden") break;
        this.setOnline(false); // a fault of the server or of a proxy says nothing about the token
        await pause(backoffMs(failures), this.signal);
      }
    }
    return null;
  }

  /**
   * In a browser, sleep while the page is hidden, and catch up when it or the network is back.
   * @param {{sleep(): void, wake(): void}} sleeper
   * @param {boolean} sleepWhenHidden
   */
  watchPage(sleeper, sleepWhenHidden) {
    if (typeof document === "undefined") return;
    const adapt = () => (sleepWhenHidden && document.hidden ? sleeper.sleep() : sleeper.wake());
    document.addEventListener("visibilitychange", adapt, { signal: this.signal });
    addEventListener("online", adapt, { signal: this.signal });
    adapt();
  }

  close() {
    this.#closing.abort();
    tell(this.#subscribers, () => this.state);
    this.#subscribers.clear();
  }
}
