// A browser has six HTTP/1.1 connections to a server, for all of its pages. If streams held them all, every other
// request would wait for ever. So the pages tell each other what they hold, and only the first few keep one open.

const MOST_HELD = 4;
const HEARTBEAT_MS = 2000;
const FORGOTTEN_MS = 7000; // a page that crashes says no goodbye

/** A feed's place in the queue for a lasting connection. Web Locks would do, but a page on plain HTTP has none. */
export class ConnectionClaim {
  #rank = `${Date.now()} ${Math.random()}`;
  /** @type {Map<string, number>} When each earlier claim was last heard of. */
  #earlier = new Map();
  /** @type {(() => void) | null} It is called when an earlier claim that comes to light leaves no room for this one. */
  onLost = null;

  /**
   * @param {string} url The server's.
   * @param {AbortSignal} signal It ends the claim.
   */
  constructor(url, signal) {
    if (typeof document === "undefined" || typeof BroadcastChannel === "undefined") return;
    const channel = new BroadcastChannel(`parlour.connections ${url}`);
    const say = (/** @type {"hello" | "here" | "goodbye"} */ word) => channel.postMessage([word, this.#rank]);
    channel.onmessage = ({ data: [word, rank] }) => {
      if (word === "hello") say("here");
      if (word === "goodbye") this.#earlier.delete(rank);
      else if (rank < this.#rank) this.#earlier.set(rank, performance.now());
      if (!this.granted) this.onLost?.();
    };
    const heartbeat = setInterval(() => say("here"), HEARTBEAT_MS);
    signal.addEventListener("abort", () => {
      clearInterval(heartbeat);
      say("goodbye");
      channel.close();
    });
    say("hello");
  }

  get granted() {
    return [...this.#earlier.values()].filter((heardAt) => performance.now() - heardAt < FORGOTTEN_MS).length < MOST_HELD;
  }
}
