export class PendingMoves {
    /**
     * @param {KeyValueStorage | undefined} storage
     * @param {string} token
     * @param {(error: unknown) => void} onError Storage that is full or blocked is reported, and holds up no move.
     */
    constructor(storage: KeyValueStorage | undefined, token: string, onError: (error: unknown) => void);
    /** @type {readonly PendingMove[]} */
    moves: readonly PendingMove[];
    /** Take up the moves that an earlier page left, and give them, oldest first. */
    restore(): Promise<PendingMove[]>;
    /** @param {PendingMove} move */
    add(move: PendingMove): void;
    /** @param {PendingMove} move */
    remove(move: PendingMove): void;
    #private;
}
/**
 * `sessionStorage`, `localStorage` and React Native's AsyncStorage are all of this shape.
 */
export type KeyValueStorage = {
    getItem: (key: string) => string | null | undefined | Promise<string | null | undefined>;
    setItem: (key: string, value: string) => unknown;
    removeItem: (key: string) => unknown;
};
export type PendingMove = {
    sessionId: string;
    step: string;
    action: Action;
    idempotencyKey: string;
    /**
     * By the device's clock, in Unix milliseconds.
     */
    madeAt: number;
};
import type { Action } from "../contract.js";
