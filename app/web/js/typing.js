// What is typed counts or is kept: it survives a refresh, is sent before the time runs out, and is never lost in silence.

import { attempt, h, redraw } from "./dom.js";
import { tabStorage } from "./places.js";
import { t } from "./text.js";

/** @import { Seat } from "./seat.js" */

const LAST_MOMENT_MS = 1200; // enough for a move to reach the server from a school's network
const NOTICE_MS = 15_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** One seat's typing. A screen tells it what is in its boxes each time that it is drawn. */
export class Typing {
  #seat;
  #storageKey = "";
  /** @type {{step: string, unsent: string, typed: Record<string, string>} | null} */
  #kept = null;
  #missed = "";
  #noticeTimer = 0;
  #alarm = 0;
  #rungFor = "";

  /** @param {Seat} seat */
  constructor(seat) {
    this.#seat = seat;
  }

  /** Take in the seat's turn: bring back what a refresh interrupted, or note what came too late. */
  follow() {
    const { turn, local, busy } = this.#seat;
    this.cancel();
    if (!turn) return;
    const storageKey = `typed.${turn.session_id}.${this.#seat.me}`;
    if (storageKey !== this.#storageKey) {
      this.#storageKey = storageKey;
      this.#kept = tabStorage.get(storageKey);
      if (this.#kept?.step === turn.step) Object.assign(local, this.#kept.typed);
    }
    const isStillOpen = this.#kept?.step === turn.step && (turn.actions.length > 0 || turn.status === "paused");
    if (!this.#kept || isStillOpen) return;
    if (this.#kept.unsent && !busy) this.#report(this.#kept.unsent);
    this.#keep(null);
  }

  /**
   * Keep the texts in `seat.local` for this step, and send them at the last moment.
   * @param {string | undefined} unsent What would be lost if the step closed now.
   * @param {(() => unknown) | false} [send]
   */
  sendInTime(unsent, send) {
    const { turn, local, busy } = this.#seat;
    const typed = Object.fromEntries(Object.entries(local).filter(([, value]) => typeof value === "string"));
    // A move that is under way is the SDK's to keep, and its refusal is shown.
    this.#keep({ step: turn.step, unsent: busy ? "" : (unsent ?? "").trim(), typed });
    if (this.#kept.unsent && send) this.atLastMoment(send);
    else this.cancel();
  }

  /** @param {() => unknown} work */
  atLastMoment(work) {
    this.beforeDeadline(LAST_MOMENT_MS, work);
  }

  /**
   * Do `work` once, this long before the turn's deadline. It replaces any earlier work, and a new turn cancels it.
   * @param {number} leadMs
   * @param {() => unknown} work
   */
  beforeDeadline(leadMs, work) {
    const { deadline } = this.#seat.turn;
    this.cancel();
    if (!deadline || deadline === this.#rungFor) return;
    const waitMs = Date.parse(deadline) - this.#seat.now() - leadMs;
    if (waitMs > LONGEST_TIMER_MS) return;
    this.#alarm = setTimeout(() => {
      this.#rungFor = deadline;
      attempt(work);
    }, waitMs);
  }

  cancel() {
    clearTimeout(this.#alarm);
  }

  /** The notice of what was typed and never sent. */
  notice() {
    return this.#missed && h("p.warning", { role: "alert" }, t("typing.missed", { text: this.#missed }));
  }

  /** @param {{step: string, unsent: string, typed: Record<string, string>} | null} kept */
  #keep(kept) {
    this.#kept = kept;
    tabStorage.set(this.#storageKey, kept);
  }

  /** @param {string} text */
  #report(text) {
    this.#missed = text;
    clearTimeout(this.#noticeTimer);
    this.#noticeTimer = setTimeout(() => {
      this.#missed = "";
      redraw();
    }, NOTICE_MS);
  }
}
