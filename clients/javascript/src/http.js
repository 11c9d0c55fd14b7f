// Every request to the server. One that may not have arrived is sent again with the same Idempotency-Key.

import { ParlourError, closed, offline, refusal } from "./errors.js";
import { sentence } from "./sentences.js";
import { Watchdog, backoffMs, pause } from "./timing.js";

/** @import { KeyValueStorage } from "./pending.js" */

/**
 * @typedef {object} ClientOptions
 * @property {string} [language] Sent as `Accept-Language`, for the `detail` of errors.
 * @property {KeyValueStorage} [storage] Keeps a move that is under way across a reload.
 * @property {string} [key] An API key, for making sessions, lessons and packs. Never ship one in an app.
 * @property {number} [timeoutMs] How long one attempt waits for its reply. By default 15 s.
 * @property {number} [silenceMs] How long a connection that waits for a turn may be silent. By default 25 s.
 * @property {typeof fetch} [fetch] In place of the global one.
 */

/**
 * @typedef {object} RequestOptions
 * @property {string | null} [token]
 * @property {unknown} [body] JSON, or a Blob or a Uint8Array to upload.
 * @property {boolean} [file] Resolve to `{blob, headers}` in place of the reply's JSON.
 * @property {(failures: number, error: ParlourError) => boolean} [again] Whether to retry a fault that may pass.
 * @property {AbortSignal} [signal]
 * @property {boolean} [keepalive] Let the request outlive its page.
 * @property {string} [idempotencyKey] By default each POST and PUT gets a new one.
 * @property {number} [timeoutMs]
 */

const FILE_TIMEOUT_MS = 180_000;
const HEADER_VALUE = /^[ -~]*$/;

/** 40 hex digits. `crypto.randomUUID` is missing over plain HTTP, and React Native has no `crypto` at all. */
export function newIdempotencyKey() {
  const words = new Uint32Array(5);
  if (typeof globalThis.crypto?.getRandomValues === "function") crypto.getRandomValues(words);
  else words.set([Date.now(), performance.now() * 1000, 0, 0, 0].map((time) => time ^ (Math.random() * 2 ** 32)));
  return Array.from(words, (word) => word.toString(16).padStart(8, "0")).join("");
}

/** @type {NonNullable<RequestOptions["again"]>} */
function briefly(failures, error) {
  return failures < 5 && error.retryAfterMs <= 5000;
}

/**
 * @param {unknown} body
 * @returns {body is BodyInit}
 */
function isUpload(body) {
  return ArrayBuffer.isView(body) || (typeof Blob !== "undefined" && body instanceof Blob);
}

export class Http {
  #fetch;
  /** Whether `fetch` hands over a reply as it arrives. React Native's does not. The first reply tells. */
  canStream = false;

  /**
   * @param {string} url
   * @param {ClientOptions} options
   */
  constructor(url, { language, timeoutMs = 15_000, silenceMs = 25_000, fetch }) {
    if (!/^https?:\/\/[^\s/?#]+(\/[^\s?#]*)?$/i.test(url)) {
      throw new TypeError(`The server's address must be like https://parlour.example, and is "${url}".`);
    }
    this.url = url.replace(/\/$/, "");
    this.language = language;
    this.timeoutMs = timeoutMs;
    this.silenceMs = silenceMs;
    this.#fetch = fetch;
  }

  /**
   * @param {string} method
   * @param {string} path
   * @param {RequestOptions} [options]
   * @returns {Promise<any>}
   */
  async request(method, path, { again = briefly, ...options } = {}) {
    if (!path.startsWith("/")) throw new TypeError(`The path "${path}" must start with a slash.`);
    if (["POST", "PUT"].includes(method.toUpperCase())) options.idempotencyKey ??= newIdempotencyKey();
    const { file, body, signal } = options;
    const timeoutMs = options.timeoutMs ?? (file || isUpload(body) ? FILE_TIMEOUT_MS : this.timeoutMs);
    const init = this.#describe(method, options);
    for (let failures = 1; ; failures++) {
      try {
        return await this.#exchange(path, init, new Watchdog(timeoutMs, signal), async (response) => {
          if (response.status === 204) return null;
          return file ? { blob: await response.blob(), headers: response.headers } : response.json();
        });
      } catch (error) {
        if (signal?.aborted) throw closed(this.language);
        if (!(error instanceof ParlourError && error.retryable && again(failures, error))) throw error;
        await pause(Math.max(error.retryAfterMs, backoffMs(failures)), signal);
      }
    }
  }

  /**
   * Hand over a reply's text as it arrives, until it ends or the watchdog aborts it.
   * @param {string} path
   * @param {string} token
   * @param {Watchdog} watchdog
   * @param {(text: string) => void} onText
   */
  stream(path, token, watchdog, onText) {
    return this.#exchange(path, this.#describe("GET", { token }), watchdog, async ({ body }) => {
      const reader = /** @type {ReadableStream<Uint8Array>} */ (body).getReader();
      const decoder = new TextDecoder();
      try {
        for (let part = await reader.read(); !part.done; part = await reader.read()) {
          onText(decoder.decode(part.value, { stream: true }));
        }
      } finally {
        reader.cancel().catch(() => {}); // it rejects if the stream has broken already
      }
    });
  }

  /**
   * What `fetch` would refuse is refused here, since its error could not be told from a lost network.
   * @param {string} method
   * @param {RequestOptions} options
   * @returns {RequestInit}
   */
  #describe(method, { token, body, idempotencyKey, keepalive }) {
    if (!HEADER_VALUE.test(token ?? "")) {
      throw new ParlourError(401, { code: "unauthenticated", detail: sentence("bad_token", this.language) });
    }
    if (!HEADER_VALUE.test(this.language ?? "")) throw new TypeError(`"${this.language}" is not a language tag.`);
    /** @type {Record<string, string>} */
    const headers = {};
    if (token) headers.Authorization = `Bearer ${token}`;
    if (idempotencyKey) headers["Idempotency-Key"] = idempotencyKey;
    if (this.language) headers["Accept-Language"] = this.language;
    if (body === undefined || body === null) return { method, headers, keepalive };
    headers["Content-Type"] = isUpload(body) ? "application/octet-stream" : "application/json";
    return { method, headers, keepalive, body: isUpload(body) ? body : JSON.stringify(body) };
  }

  /**
   * One attempt. The watchdog covers the reply's body too, an error's included.
   * @template T
   * @param {string} path
   * @param {RequestInit} init
   * @param {Watchdog} watchdog
   * @param {(response: Response) => Promise<T>} read
   */
  async #exchange(path, init, watchdog, read) {
    try {
      const fetch = this.#fetch ?? globalThis.fetch;
      const response = await fetch(this.url + path, { ...init, signal: watchdog.signal });
      if (!response.ok) throw await refusal(response, this.language);
      this.canStream ||= Boolean(response.body?.getReader) && typeof TextDecoder !== "undefined";
      return await read(response);
    } catch (error) {
      throw error instanceof ParlourError ? error : offline(error, this.language);
    } finally {
      watchdog.stop();
    }
  }
}
