/** 40 hex digits. `crypto.randomUUID` is missing over plain HTTP, and React Native has no `crypto` at all. */
export function newIdempotencyKey(): string;
export class Http {
    /**
     * @param {string} url
     * @param {ClientOptions} options
     */
    constructor(url: string, { language, timeoutMs, silenceMs, fetch }: ClientOptions);
    /** Whether `fetch` hands over a reply as it arrives. React Native's does not. The first reply tells. */
    canStream: boolean;
    url: string;
    language: string | undefined;
    timeoutMs: number;
    silenceMs: number;
    /**
     * @param {string} method
     * @param {string} path
     * @param {RequestOptions} [options]
     * @returns {Promise<any>}
     */
    request(method: string, path: string, { again, ...options }?: RequestOptions): Promise<any>;
    /**
     * Hand over a reply's text as it arrives, until it ends or the watchdog aborts it.
     * @param {string} path
     * @param {string} token
     * @param {Watchdog} watchdog
     * @param {(text: string) => void} onText
     */
    stream(path: string, token: string, watchdog: Watchdog, onText: (text: string) => void): Promise<void>;
    #private;
}
export type ClientOptions = {
    /**
     * Sent as `Accept-Language`, for the `detail` of errors.
     */
    language?: string | undefined;
    /**
     * Keeps a move that is under way across a reload.
     */
    storage?: KeyValueStorage | undefined;
    /**
     * An API key, for making sessions, lessons and packs. Never ship one in an app.
     */
    key?: string | undefined;
    /**
     * How long one attempt waits for its reply. By default 15 s.
     */
    timeoutMs?: number | undefined;
    /**
     * How long a connection that waits for a turn may be silent. By default 25 s.
     */
    silenceMs?: number | undefined;
    /**
     * In place of the global one.
     */
    fetch?: typeof fetch | undefined;
};
export type RequestOptions = {
    token?: string | null | undefined;
    /**
     * JSON, or a Blob or a Uint8Array to upload.
     */
    body?: unknown;
    /**
     * Resolve to `{blob, headers}` in place of the reply's JSON.
     */
    file?: boolean | undefined;
    /**
     * Whether to retry a fault that may pass.
     */
    again?: ((failures: number, error: ParlourError) => boolean) | undefined;
    signal?: AbortSignal | undefined;
    /**
     * Let the request outlive its page.
     */
    keepalive?: boolean | undefined;
    /**
     * By default each POST and PUT gets a new one.
     */
    idempotencyKey?: string | undefined;
    timeoutMs?: number | undefined;
};
import { Watchdog } from "./timing.js";
import type { KeyValueStorage } from "./pending.js";
import { ParlourError } from "./errors.js";
