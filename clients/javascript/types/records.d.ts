/** The records of one session. */
export class Records {
    /**
     * @param {string} path The session's.
     * @param {(path: string, signal: AbortSignal) => Promise<any>} read
     * @param {(turn: Turn) => unknown} scoresKey
     * @param {() => void} onChange
     */
    constructor(path: string, read: (path: string, signal: AbortSignal) => Promise<any>, scoresKey: (turn: Turn) => unknown, onChange: () => void);
    /** @type {Session | null} */
    session: Session | null;
    /** @type {Scores | null} */
    scores: Scores | null;
    /** @type {LessonDescription | null} */
    lesson: LessonDescription | null;
    readSession: () => Promise<void>;
    readScores: () => Promise<void>;
    readLesson: () => Promise<void>;
    /** @param {string} playerId */
    name(playerId: string): string | undefined;
    /**
     * @param {Turn} turn
     * @param {Turn | null} before
     */
    follow(turn: Turn, before: Turn | null): void;
    sleep(): void;
    wake(): void;
    stop(): void;
    #private;
}
import type { Session } from "../contract.js";
import type { Scores } from "../contract.js";
import type { LessonDescription } from "../contract.js";
import type { Turn } from "../contract.js";
