// A note is saved as a draft while it is typed, so that the timer seals what was written.

import { redraw } from "../../js/dom.js";

const GAP_MS = 600;
const LAST_MOMENTS_MS = 2500;
const LAST_GAP_MS = 120;
const CLOCK_SLACK_MS = 5000;
let open = null;

// A phone that locks, or a tab that closes, may never run the timer.
document.addEventListener("visibilitychange", () => open?.save());
addEventListener("pagehide", () => open?.save());

export class Draft {
  #timer = null;

  constructor(seat, view) {
    this.seat = seat;
    this.step = seat.turn.step;
    this.sent = this.stored = view.draft ?? "";
    this.revision = view.revision ?? 0;
    // What this tab kept through a refresh may never have reached the server. Another device's later draft wins.
    this.text = Number(seat.local.typedAt) >= this.revision - CLOCK_SLACK_MS ? seat.local.note : this.stored;
    open = this;
  }

  get saved() {
    return this.text === this.stored;
  }

  /** The lines that the server does not have yet. */
  get unsaved() {
    const stored = new Set(this.stored.split("\n").map((line) => line.trim()));
    return this.text.split("\n").filter((line) => line.trim() && !stored.has(line.trim())).join(", ");
  }

  type(text) {
    this.text = text;
    Object.assign(this.seat.local, { note: text, typedAt: String(this.seat.now()) });
    this.saveSoon();
  }

  saveSoon() {
    if (this.text === this.sent) return;
    const hurry = Date.parse(this.seat.turn.deadline) - this.seat.now() < LAST_MOMENTS_MS;
    this.#timer ??= setTimeout(() => this.save(), hurry ? LAST_GAP_MS : GAP_MS);
  }

  async save() {
    clearTimeout(this.#timer);
    this.#timer = null;
    const { seat, step, text } = this;
    if (text === this.sent || seat.turn?.step !== step || !seat.can("note")) return;
    this.sent = text;
    // By the server's clock, so that it is also above a draft that was still on its way when the page was refreshed.
    const revision = (this.revision = Math.max(this.revision + 1, Math.round(seat.now())));
    const again = () => this.revision === revision && seat.turn?.step === step; // a newer draft replaces a retry
    const action = { type: "note", text, final: false, revision };
    const taken = await seat.submit(action, { step, again, keepalive: true }).catch(() => false);
    if (this.revision !== revision) return;
    if (taken) this.stored = text;
    else if (seat.turn?.status === "paused") this.sent = null; // it goes again when the game resumes
    redraw();
  }
}
