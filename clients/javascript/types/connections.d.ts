/** A feed's place in the queue for a lasting connection. Web Locks would do, but a page on plain HTTP has none. */
export class ConnectionClaim {
    /**
     * @param {string} url The server's.
     * @param {AbortSignal} signal It ends the claim.
     */
    constructor(url: string, signal: AbortSignal);
    /** @type {(() => void) | null} It is called when an earlier claim that comes to light leaves no room for this one. */
    onLost: (() => void) | null;
    get granted(): boolean;
    #private;
}
