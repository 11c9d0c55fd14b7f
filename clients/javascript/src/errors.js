import { sentence } from "./sentences.js";

/** @import { Problem } from "../contract.js" */

const PASSING_STATUSES = [429, 502, 503, 504];

/**
 * A refusal by the server, or a request that got no reply. Beside the server's codes there are three of our own:
 * `offline` (no reply), `closed` (the caller stopped waiting) and `http_error` (a reply that is not Parlour's).
 */
export class ParlourError extends Error {
  /**
   * @param {number} status
   * @param {Partial<Problem> & Pick<Problem, "code" | "detail">} body
   * @param {{retryAfterMs?: number, cause?: unknown}} [more]
   */
  constructor(status, body, { retryAfterMs = 0, cause } = {}) {
    super(body.detail);
    this.name = "ParlourError";
    /** The HTTP status, or 0 where there was no reply. */
    this.status = status;
    /** The kind of fault, such as `invalid_move`. It is stable: branch on it. */
    this.code = body.code;
    /** The rule that was broken, such as `clue_count`. It is stable too. Where none is named, it is the code. */
    this.reason = body.reason || body.code;
    /** The values that `detail` was filled in with. */
    this.params = body.params ?? {};
    /** A sentence to show. It is in the client's `language`. */
    this.detail = body.detail;
    /** The faults in particular fields. */
    this.errors = body.errors ?? [];
    /** The whole problem, as the server sent it. */
    this.body = body;
    this.retryAfterMs = retryAfterMs;
    this.cause = cause;
  }

  /** Whether the same request may succeed later. */
  get retryable() {
    return this.code === "offline" || PASSING_STATUSES.includes(this.status);
  }
}

/**
 * @param {unknown} cause
 * @param {string} [language]
 */
export function offline(cause, language) {
  return new ParlourError(0, { code: "offline", detail: sentence("offline", language) }, { cause });
}

/** @param {string} [language] */
export function closed(language) {
  return new ParlourError(0, { code: "closed", detail: sentence("closed", language) });
}

/**
 * The error that a reply stands for. A proxy may have answered with a page of its own.
 * @param {Response} response
 * @param {string} [language]
 */
export async function refusal(response, language) {
  const { status, headers } = response;
  const problem = await response.json().catch(() => null);
  const isOurs = typeof problem?.code === "string" && typeof problem.detail === "string";
  const detail = sentence("http_error", language).replace("{status}", String(status));
  const body = isOurs ? problem : { code: "http_error", detail };
  return new ParlourError(status, body, { retryAfterMs: (Number(headers.get("Retry-After")) || 0) * 1000 });
}

/**
 * Whether the token is dead, or what it read was deleted.
 * @param {unknown} error
 */
export function isGone(error) {
  return error instanceof ParlourError && ["unauthenticated", "not_found"].includes(error.code);
}

/**
 * Throw outside the present call, so that a faulty listener is reported as uncaught and stops nothing of ours.
 * @param {unknown} error
 */
export function throwLater(error) {
  setTimeout(() => {
    throw error;
  });
}
