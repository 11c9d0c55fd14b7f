// React Native's AbortSignal has no `timeout`, `any` or `reason`, so these use its `abort` event alone.

/** A signal that aborts when its time runs out, or when its parent does. */
export class Watchdog {
  #controller = new AbortController();
  #parent;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  signal = this.#controller.signal;
  expired = false;

  /**
   * @param {number} ms
   * @param {AbortSignal} [parent]
   */
  constructor(ms, parent) {
    this.#parent = parent;
    parent?.addEventListener("abort", this.#abort);
    if (parent?.aborted) this.#abort();
    else this.reset(ms);
  }

  /** @param {number} ms */
  reset(ms) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.expired = true;
      this.#abort();
    }, ms);
  }

  stop() {
    clearTimeout(this.#timer);
    this.#parent?.removeEventListener("abort", this.#abort);
  }

  #abort = () => {
    this.stop();
    this.#controller.abort();
  };
}

/**
 * Wait, but no longer than until the signal aborts.
 * @param {number} ms
 * @param {AbortSignal} [signal]
 * @returns {Promise<void>}
 */
export function pause(ms, signal) {
  const over = new Watchdog(ms, signal).signal;
  return new Promise((resolve) => (over.aborted ? resolve() : over.addEventListener("abort", () => resolve())));
}

/**
 * Growing waits, spread out so that a class does not come back all at once.
 * @param {number} failures
 */
export function backoffMs(failures) {
  return Math.min(250 * 2 ** failures, 4000) * (0.5 + Math.random() / 2);
}
