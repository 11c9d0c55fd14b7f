/**
 * @param {unknown} cause
 * @param {string} [language]
 */
export function offline(cause: unknown, language?: string): ParlourError;
/** @param {string} [language] */
export function closed(language?: string): ParlourError;
/**
 * The error that a reply stands for. A proxy may have answered with a page of its own.
 * @param {Response} response
 * @param {string} [language]
 */
export function refusal(response: Response, language?: string): Promise<ParlourError>;
/**
 * Whether the token is dead, or what it read was deleted.
 * @param {unknown} error
 */
export function isGone(error: unknown): boolean;
/**
 * Throw outside the present call, so that a faulty listener is reported as uncaught and stops nothing of ours.
 * @param {unknown} error
 */
export function throwLater(error: unknown): void;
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
    constructor(status: number, body: Partial<Problem> & Pick<Problem, "code" | "detail">, { retryAfterMs, cause }?: {
        retryAfterMs?: number;
        cause?: unknown;
    });
    /** The HTTP status, or 0 where there was no reply. */
    status: number;
    /** The kind of fault, such as `invalid_move`. It is stable: branch on it. */
    code: string;
    /** The rule that was broken, such as `clue_count`. It is stable too. Where none is named, it is the code. */
    reason: string;
    /** The values that `detail` was filled in with. */
    params: Record<string, unknown>;
    /** A sentence to show. It is in the client's `language`. */
    detail: string;
    /** The faults in particular fields. */
    errors: import("../contract.js").FieldError[];
    /** The whole problem, as the server sent it. */
    body: Partial<Problem> & Pick<Problem, "code" | "detail">;
    retryAfterMs: number;
    cause: unknown;
    /** Whether the same request may succeed later. */
    get retryable(): boolean;
}
import type { Problem } from "../contract.js";
