/** @import { Me } from "../contract.js" */
/** @import { Http, RequestOptions } from "./http.js" */
/**
 * @template T
 * @param {Set<(value: T) => void>} listeners
 * @param {() => T} latest It is asked for each listener, since the one before may have changed it.
 */
export function tell<T>(listeners: Set<(value: T) => void>, latest: () => T): void;
/** @template {{online: boolean, gone: boolean}} State */
export class Follower<State extends {
    online: boolean;
    gone: boolean;
}> {
    /**
     * @param {Http} http
     * @param {string} token
     * @param {State} state
     */
    constructor(http: Http, token: string, state: State);
    /** It aborts on `close`. */
    signal: AbortSignal;
    state: State;
    /** @param {Partial<State>} changes */
    update(changes: Partial<State>): void;
    /** @param {boolean} online */
    setOnline(online: boolean): void;
    /** @param {(state: State) => void} listener */
    subscribe(listener: (state: State) => void): () => undefined;
    /**
     * The present value of a part of the state, or else the next, that is not null and passes the test.
     * @template T
     * @param {(state: State) => T | null} pick
     * @param {(value: T) => unknown} test
     * @returns {Promise<T>}
     */
    until<T>(pick: (state: State) => T | null, test: (value: T) => unknown): Promise<T>;
    /**
     * A request with the token, retried until `close`.
     * @param {string} method
     * @param {string} path
     * @param {RequestOptions} [options]
     */
    call(method: string, path: string, { again, ...options }?: RequestOptions): Promise<any>;
    /**
     * Ask whose token this is, until the server says. Null if it is nobody's, or after `close`.
     * @returns {Promise<Me | null>}
     */
    identify(): Promise<Me | null>;
    /**
     * In a browser, sleep while the page is hidden, and catch up when it or the network is back.
     * @param {{sleep(): void, wake(): void}} sleeper
     * @param {boolean} sleepWhenHidden
     */
    watchPage(sleeper: {
        sleep(): void;
        wake(): void;
    }, sleepWhenHidden: boolean): void;
    close(): void;
    #private;
}
import type { RequestOptions } from "./http.js";
import type { Me } from "../contract.js";
import type { Http } from "./http.js";
