export class Seat {
    /**
     * Use `client.seat(token)`.
     * @param {Http} http
     * @param {string} token
     * @param {SeatOptions & {storage?: KeyValueStorage}} options
     */
    constructor(http: Http, token: string, { storage, sessionId, scoresKey, sleepWhenHidden }: SeatOptions & {
        storage?: KeyValueStorage;
    });
    /** @readonly */
    readonly token: string;
    /** A new object after each change, and the same one until then. */
    get state(): SeatState;
    /**
     * Call `listener` now, and after each change. The function that is returned stops that.
     * @type {(listener: (state: SeatState) => void) => () => void}
     */
    subscribe: (listener: (state: SeatState) => void) => () => void;
    /**
     * Hear of faults that no call of yours can throw: a restored move that was refused, or storage that failed.
     * @param {(error: unknown) => void} listener
     */
    onError(listener: (error: unknown) => void): () => undefined;
    /**
     * The present turn, or else the next, that passes the test. It rejects once the seat is closed or gone.
     * @param {(turn: Turn) => unknown} [test]
     * @returns {Promise<Turn>}
     */
    until(test?: (turn: Turn) => unknown): Promise<Turn>;
    /**
     * A player's or a spectator's name. One that is not known yet is fetched, and subscribers are then called.
     * @param {string} playerId
     */
    name(playerId: string): string | undefined;
    /** The server's time in Unix milliseconds. The device's own clock may be minutes off, and plays no part. */
    now(): number;
    /** The time until the turn's deadline, or null where it has none. */
    timeLeftMs(): number | null;
    /**
     * Answer a turn, and get the next. The move is retried until the server answers, even after a reload, and is made
     * once. It never lands in a later step than that turn's. A second tap on the same move joins the first.
     * @template {Pick<Turn, "session_id" | "game" | "step">} T
     * @param {T} turn
     * @param {Action<T["game"]>} action
     * @param {Pick<RequestOptions, "again" | "keepalive">} [options]
     * @returns {Promise<Turn>}
     */
    submit<T extends Pick<Turn, "session_id" | "game" | "step">>({ session_id: sessionId, step }: T, action: Action<T["game"]>, options?: Pick<RequestOptions, "again" | "keepalive">): Promise<Turn>;
    /**
     * One of the host's controls. `skip` takes `{step}`, and may take a `player_id`.
     * @param {"start" | "pause" | "resume" | "skip" | "finish" | "abort"} name
     * @param {{step: string, player_id?: string}} [body]
     * @returns {Promise<Turn>}
     */
    control(name: "start" | "pause" | "resume" | "skip" | "finish" | "abort", body?: {
        step: string;
        player_id?: string;
    }): Promise<Turn>;
    /**
     * Any route under the present session, such as `/events`. It is retried for as long as the seat is open.
     * @param {string} method
     * @param {string} route
     * @param {RequestOptions} [options]
     * @returns {Promise<any>}
     */
    request(method: string, route: string, options?: RequestOptions): Promise<any>;
    /**
     * As a lesson's pupil, play once more while `attempts_left` allows. The seat then moves to the new table by itself.
     * A second tap joins the first.
     * @returns {Promise<Session>}
     */
    startAttempt(): Promise<Session>;
    /** Read the session and the lesson again, as after a change to them that no turn shows. */
    refresh(): void;
    /** Let go of the connection, as when an app goes to the background. Moves that are under way go on. */
    sleep(): void;
    /** Connect again, and catch up at once. */
    wake(): void;
    /** End every request and timer. The seat stays taken, and a pending move stays in storage for the next time. */
    close(): void;
    #private;
}
export type SeatOptions = {
    /**
     * The scores are read when the status changes, and when this value
     * does and is not null.
     */
    scoresKey?: ((turn: Turn) => unknown) | undefined;
    /**
     * By default a hidden page lets go of its connection, since a browser has six
     * to a server for all of its tabs.
     */
    sleepWhenHidden?: boolean | undefined;
    /**
     * Stay at this session, in place of going where the server says.
     */
    sessionId?: string | undefined;
};
export type SeatState = {
    /**
     * Null until the first has come, and again on the way to a rematch.
     */
    turn: Turn | null;
    session: Session | null;
    scores: Scores | null;
    /**
     * For a lesson's pupil: its dates, and their own row in `players`.
     */
    lesson: LessonDescription | null;
    /**
     * The moves that the server has not answered yet.
     */
    pending: readonly PendingMove[];
    /**
     * False while the server cannot be reached.
     */
    online: boolean;
    /**
     * The token is dead, or its session was deleted. Nothing more will come.
     */
    gone: boolean;
};
import type { Turn } from "../contract.js";
import type { Action } from "../contract.js";
import type { RequestOptions } from "./http.js";
import type { Session } from "../contract.js";
import type { Http } from "./http.js";
import type { KeyValueStorage } from "./pending.js";
import type { Scores } from "../contract.js";
import type { LessonDescription } from "../contract.js";
import type { PendingMove } from "./pending.js";
