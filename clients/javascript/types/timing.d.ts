/**
 * Wait, but no longer than until the signal aborts.
 * @param {number} ms
 * @param {AbortSignal} [signal]
 * @returns {Promise<void>}
 */
export function pause(ms: number, signal?: AbortSignal): Promise<void>;
/**
 * Growing waits, spread out so that a class does not come back all at once.
 * @param {number} failures
 */
export function backoffMs(failures: number): number;
/** A signal that aborts when its time runs out, or when its parent does. */
export class Watchdog {
    /**
     * @param {number} ms
     * @param {AbortSignal} [parent]
     */
    constructor(ms: number, parent?: AbortSignal);
    signal: AbortSignal;
    expired: boolean;
    /** @param {number} ms */
    reset(ms: number): void;
    stop(): void;
    #private;
}
