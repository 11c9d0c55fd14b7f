// The SDK's lesson, as the host's screens use it: with its game's description, and the grades on their way to a course.

import { client } from "../api.js";
import { allItems, unlessRefused } from "../background.js";
import { redraw } from "../dom.js";

/** @import { GameInfo, LessonDescription } from "parlour-client" */

const DELIVERIES_GAP_MS = 3000;

export class HostedLesson {
  /** @type {LessonDescription | null} */
  record = null;
  /** @type {GameInfo | null} */
  game = null;
  deliveries = [];
  online = true;
  gone = false;
  #closed = false;
  #language = null;
  #deliveriesTimer;

  /**
   * @param {string} token The host's, or the key that owns the lesson.
   * @param {string} id
   */
  constructor(token, id) {
    this.token = token;
    this.api = client.lesson(token, { id });
    this.api.subscribe(({ lesson, online, gone }) => {
      const isFirst = lesson && !this.record;
      Object.assign(this, { record: lesson, online, gone });
      if (isFirst) this.#readGame().catch(unlessRefused);
      if (isFirst && this.isInCourse) void this.#readDeliveries();
      redraw();
    });
  }

  close() {
    this.#closed = true;
    this.api.close();
    clearTimeout(this.#deliveriesTimer);
  }

  /** A learning platform opened it, and hands out its links. */
  get isInCourse() {
    return Boolean(this.record.metadata?.lti);
  }

  get isRunning() {
    return ["playing", "paused"].includes(this.record.status);
  }

  get canBePlayedAlone() {
    return this.game.min_players === 1;
  }

  /** The class, without those who were removed: their names must leave the projector. */
  get pupils() {
    return this.record.players.filter((pupil) => pupil.session_id !== null);
  }

  /** The tables of this round, each with its number. */
  get tables() {
    const { tables, round } = this.record;
    return tables.filter((table) => table.round >= round).map((table, index) => ({ ...table, number: index + 1 }));
  }

  /** The warnings are in the language in which the stream was opened. */
  speak(language) {
    if (language !== this.#language && this.record) this.api.wake();
    this.#language = language;
  }

  async #readGame() {
    this.game = await client.request("GET", `/v1/games/${this.record.game}`, {
      token: this.token,
      again: () => !this.#closed,
    });
    redraw();
  }

  /** The stream does not tell of them, so they are read again and again. */
  #readDeliveries = async () => {
    try {
      const path = `/v1/sessions/${this.record.waiting_room_id}/grade-deliveries`;
      this.deliveries = await allItems((query) => client.request("GET", `${path}?${query}`, { token: this.token }));
      redraw();
    } catch (error) {
      unlessRefused(error);
    }
    if (!this.#closed && !this.gone) this.#deliveriesTimer = setTimeout(this.#readDeliveries, DELIVERIES_GAP_MS);
  };
}
