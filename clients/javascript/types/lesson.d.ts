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
    /**
     * Use `client.lesson(token)`.
     * @param {Http} http
     * @param {string} token
     * @param {LessonOptions & {storage?: KeyValueStorage}} options
     */
    constructor(http: Http, token: string, { id, storage, sleepWhenHidden }: LessonOptions & {
        storage?: KeyValueStorage;
    });
    /** @readonly */
    readonly token: string;
    /** A new object after each change, and the same one until then. */
    get state(): LessonState;
    /**
     * Call `listener` now, and after each change. The function that is returned stops that.
     * @type {(listener: (state: LessonState) => void) => () => void}
     */
    subscribe: (listener: (state: LessonState) => void) => () => void;
    /**
     * The lesson as it is, or else as it next is, when it passes the test. It rejects once it is closed or gone.
     * @param {(lesson: LessonDescription) => unknown} [test]
     * @returns {Promise<LessonDescription>}
     */
    until(test?: (lesson: LessonDescription) => unknown): Promise<LessonDescription>;
    /**
     * Start, pause, resume or finish every table. `start` may take `{seat: "all"}`.
     * @param {"start" | "pause" | "resume" | "finish"} name
     * @param {LessonStart} [body]
     */
    control(name: "start" | "pause" | "resume" | "finish", body?: LessonStart): Promise<LessonDescription>;
    /**
     * Play again, at new tables with new deals.
     * @param {RoundCreate} [body]
     */
    nextRound(body?: RoundCreate): Promise<LessonDescription>;
    /** @param {LessonUpdate} changes */
    update(changes: LessonUpdate): Promise<LessonDescription>;
    /** Get a new join code. The old one dies, and all keep their seats. */
    replaceCode(): Promise<LessonDescription>;
    /**
     * Enrol a pupil. Their `token` is shown only here, and is null where the lesson has `claiming`.
     * @param {LessonPlayerCreate} body
     * @returns {Promise<SeatGrant>}
     */
    addPlayer(body: LessonPlayerCreate): Promise<SeatGrant>;
    /**
     * Rename, group or place a pupil, or set their time or their grade.
     * @param {string} playerId
     * @param {LessonPlayerUpdate} changes
     * @returns {Promise<LessonPlayer>}
     */
    updatePlayer(playerId: string, changes: LessonPlayerUpdate): Promise<LessonPlayer>;
    /**
     * A pupil's token dies, and any grade that they have stays.
     * @param {string} playerId
     */
    removePlayer(playerId: string): Promise<void>;
    /**
     * @param {string} playerId
     * @returns {Promise<SeatGrant & {token: string}>}
     */
    replaceToken(playerId: string): Promise<SeatGrant & {
        token: string;
    }>;
    /**
     * Give a pupil a retake, or with `closes_at` an extension.
     * @param {string} playerId
     * @param {AttemptCreate} [body]
     * @returns {Promise<Session>}
     */
    startAttempt(playerId: string, body?: AttemptCreate): Promise<Session>;
    /** @returns {Promise<LessonResults>} */
    results(): Promise<LessonResults>;
    /**
     * The gradebook as a file.
     * @param {"csv" | "xlsx" | "html"} format
     * @param {{table?: "players" | "questions" | "answers"}} [more] Which table a CSV file holds.
     * @returns {Promise<{blob: Blob, filename: string}>}
     */
    download(format: "csv" | "xlsx" | "html", { table }?: {
        table?: "players" | "questions" | "answers";
    }): Promise<{
        blob: Blob;
        filename: string;
    }>;
    /**
     * The host's seat at one table, to watch or referee it. It has a connection of its own, so close it after use.
     * @param {string} sessionId
     * @param {SeatOptions} [options]
     */
    table(sessionId: string, options?: SeatOptions): Seat;
    /** Delete the lesson, with its tables and its gradebook. */
    delete(): Promise<void>;
    /**
     * Any route under the lesson, such as `/erasures`. It is retried until `close`.
     * @param {string} method
     * @param {string} route
     * @param {RequestOptions} [options]
     * @returns {Promise<any>}
     */
    request(method: string, route: string, options?: RequestOptions): Promise<any>;
    /** Let go of the connection, as when an app goes to the background. */
    sleep(): void;
    /** Connect again, and catch up at once. */
    wake(): void;
    /** End every request and timer. The lesson goes on. */
    close(): void;
    #private;
}
export type LessonOptions = {
    /**
     * The lesson's. An API key needs it, and the host's token does not.
     */
    id?: string | undefined;
    /**
     * As for a seat.
     */
    sleepWhenHidden?: boolean | undefined;
};
export type LessonState = {
    /**
     * Null until it has come.
     */
    lesson: LessonDescription | null;
    /**
     * False while the server cannot be reached.
     */
    online: boolean;
    /**
     * The token hosts no lesson, or the lesson was deleted. Nothing more will come.
     */
    gone: boolean;
};
import type { LessonDescription } from "../contract.js";
import type { LessonStart } from "../contract.js";
import type { RoundCreate } from "../contract.js";
import type { LessonUpdate } from "../contract.js";
import type { LessonPlayerCreate } from "../contract.js";
import type { SeatGrant } from "../contract.js";
import type { LessonPlayerUpdate } from "../contract.js";
import type { LessonPlayer } from "../contract.js";
import type { AttemptCreate } from "../contract.js";
import type { Session } from "../contract.js";
import type { LessonResults } from "../contract.js";
import type { SeatOptions } from "./seat.js";
import { Seat } from "./seat.js";
import type { RequestOptions } from "./http.js";
import type { Http } from "./http.js";
import type { KeyValueStorage } from "./pending.js";
