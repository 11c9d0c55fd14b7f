// A note is saved as a draft while it is typed, so that the timer seals what was written.

import { redraw } from "../../js/dom.js";

const GAP_MS = 600;
const LAST_MOMENTS_MS = 2500;
const LAST_GAP_MS = 120;
let open = null;

// A phone that locks, or a tab that closes, may never run the timer.
document.addEventListener("visibilitychange", () => open?.save());
addEventListener("pagehide", () => open?.save());

export class Draft {
  #timer = null;

  constructor(seat, view) {
    this.seat = seat;
    this.step = seat.turn.step;
    this.text = this.sent = this.stored = view.draft ?? "";
    this.revision = view.revision ?? 0;
    open = this;
  }

  get saved() {
    return this.text === this.stored;
  }

  type(text) {
    this.text = text;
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
