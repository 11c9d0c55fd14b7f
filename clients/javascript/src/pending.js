// The moves that the server has not answered yet, kept where a reload finds them.

/** @import { Action } from "../contract.js" */

/**
 * `sessionStorage`, `localStorage` and React Native's AsyncStorage are all of this shape.
 * @typedef {object} KeyValueStorage
 * @property {(key: string) => string | null | undefined | Promise<string | null | undefined>} getItem
 * @property {(key: string, value: string) => unknown} setItem
 * @property {(key: string) => unknown} removeItem
 */

/**
 * @typedef {object} PendingMove
 * @property {string} sessionId
 * @property {string} step
 * @property {Action} action
 * @property {string} idempotencyKey
 * @property {number} madeAt By the device's clock, in Unix milliseconds.
 */

// The server forgets an idempotency key after a day. A move sent later than that could be made twice.
const KEPT_MS = 23 * 3600 * 1000;

/**
 * Tells seats apart without storing a token: 32 bits of FNV-1a.
 * @param {string} token
 */
function fingerprint(token) {
  let hash = 0x811c9dc5;
  for (let index = 0; index < token.length; index++) hash = Math.imul(hash ^ token.charCodeAt(index), 0x01000193);
  return (hash >>> 0).toString(16);
}

export class PendingMoves {
  /** @type {readonly PendingMove[]} */
  moves = [];
  #storage;
  #key;
  #onError;
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();

  /**
   * @param {KeyValueStorage | undefined} storage
   * @param {string} token
   * @param {(error: unknown) => void} onError Storage that is full or blocked is reported, and holds up no move.
   */
  constructor(storage, token, onError) {
    this.#storage = storage;
    this.#key = `parlour.moves.${fingerprint(token)}`;
    this.#onError = onError;
  }

  /** Take up the moves that an earlier page left, and give them, oldest first. */
  async restore() {
    /** @type {PendingMove[]} */
    let restored = [];
    await this.#enqueue(async (storage) => {
      /** @type {PendingMove[]} */
      const stored = JSON.parse((await storage.getItem(this.#key)) ?? "[]");
      restored = stored.filter((move) => Date.now() - move.madeAt < KEPT_MS);
      this.moves = [...restored, ...this.moves];
      if (restored.length < stored.length) this.#save();
    });
    return restored;
  }

  /** @param {PendingMove} move */
  add(move) {
    this.moves = [...this.moves, move];
    this.#save();
  }

  /** @param {PendingMove} move */
  remove(move) {
    this.moves = this.moves.filter((each) => each !== move);
    this.#save();
  }

  #save() {
    void this.#enqueue((storage) =>
      this.moves.length > 0 ? storage.setItem(this.#key, JSON.stringify(this.moves)) : storage.removeItem(this.#key),
    );
  }

  /**
   * One at a time, since storage that is async may finish two writes in either order.
   * @param {(storage: KeyValueStorage) => unknown} work
   */
  #enqueue(work) {
    const storage = this.#storage;
    if (storage) this.#queue = this.#queue.then(() => work(storage)).catch(this.#onError);
    return this.#queue;
  }
}
