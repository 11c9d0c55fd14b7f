/**
 * It reads the document, and then streams it. Where a stream cannot be had or falls silent, it long-polls for a while.
 * While the browser's other pages hold its connections, it reads each second.
 * After any fault it begins again with a plain read, which tells a dead token from a lost network.
 * @template {object} T
 */
export class Feed<T extends object> {
    /**
     * @param {Http} http
     * @param {string} path
     * @param {string} token
     * @param {FeedListener<T>} listener
     */
    constructor(http: Http, path: string, token: string, listener: FeedListener<T>);
    /** Catch up now. A request that was under way when the device slept may never be answered, so none is awaited. */
    wake(): void;
    /** Let go of the connection, as soon as the document has been read once. */
    sleep(): void;
    stop(): void;
    #private;
}
export type FeedListener<T> = {
    /**
     * Each copy that arrives, changed or not.
     */
    onValue: (value: T) => void;
    onOffline: () => void;
    /**
     * The token is dead, or the document was deleted. The feed has stopped.
     */
    onGone: () => void;
    /**
     * How soon the document must change by itself, or Infinity.
     */
    dueInMs: () => number;
};
import type { Http } from "./http.js";
