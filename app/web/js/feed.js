// Follows one caller's turn. The stream brings changes at once; a read of the turn backs it up, since EventSource
// shows neither heartbeats nor why it was refused.

import { address, backoff, request } from "./api.js";

const QUIET_MS = 25_000;
const WITHOUT_STREAM_MS = 3000;
const AFTER_DEADLINE_MS = 3000;

export class TurnFeed {
  #source = null;
  #streaming = false;
  #checking = null;
  #stopped = false;
  #failures = 0;
  #timer;
  #turn;
  #ticket;

  /** `listener` has `onTurn(turn)`, `onLink(isUp)` and `onGone()`, for a dead token or a deleted session. */
  constructor(sessionPath, token, listener) {
    Object.assign(this, { sessionPath, token, listener });
    document.addEventListener("visibilitychange", this.#wake);
    addEventListener("online", this.#wake);
    this.#check();
  }

  stop() {
    this.#stopped = true;
    document.removeEventListener("visibilitychange", this.#wake);
    removeEventListener("online", this.#wake);
    this.#hangUp();
  }

  // A hidden page lets go of its stream: a browser has six connections to a server, for all of its tabs.
  // A read that was under way when the phone locked may never be answered, so nothing waits for it.
  #wake = () => {
    this.#checking = null;
    this.#hangUp();
    if (!document.hidden) this.#check();
  };

  #hangUp() {
    clearTimeout(this.#timer);
    this.#source?.close();
    this.#source = null;
    this.#streaming = false;
  }

  #call(method, path) {
    return request(method, this.sessionPath + path, { token: this.token, again: () => false });
  }

  #deliver(turn) {
    if (this.#stopped) return;
    if (!this.#turn || turn.version >= this.#turn.version) this.#turn = turn;
    this.listener.onLink(true);
    this.listener.onTurn(turn);
  }

  async #check() {
    if (this.#checking || this.#stopped) return;
    const check = (this.#checking = Symbol());
    try {
      const turn = await this.#call("GET", "/turn");
      if (this.#checking !== check) return;
      if (this.#streaming && turn.version > this.#turn.version && turn.cursor !== this.#turn.cursor) this.#hangUp();
      this.#deliver(turn);
      this.#ticket ??= await this.#call("POST", "/stream-tickets");
      if (this.#checking !== check) return;
      if (!this.#source && !document.hidden && !this.#stopped) this.#listen();
      this.#checkIn(this.#patience());
    } catch (problem) {
      if (this.#stopped || this.#checking !== check) return;
      if (["unauthenticated", "not_found"].includes(problem.code)) return this.listener.onGone();
      if (problem.status === undefined) reportError(problem);
      this.listener.onLink(false);
      this.#checkIn(Math.max(backoff(++this.#failures), (problem.retryAfter ?? 0) * 1000));
    } finally {
      if (this.#checking === check) this.#checking = null;
    }
  }

  #listen() {
    this.#source = new EventSource(address(this.#ticket.url));
    this.#source.onmessage = (event) => {
      this.#streaming = true;
      this.#failures = 0;
      this.#deliver(JSON.parse(event.data));
      this.#checkIn(this.#patience());
    };
    this.#source.onerror = () => {
      this.#hangUp();
      this.#checkIn(backoff(this.#failures++));
    };
  }

  /** How long silence is believable. */
  #patience() {
    if (!this.#streaming) return WITHOUT_STREAM_MS;
    const { deadline, server_time } = this.#turn;
    const left = deadline ? Math.max(Date.parse(deadline) - Date.parse(server_time), 0) : Infinity;
    return Math.min(QUIET_MS, left + AFTER_DEADLINE_MS);
  }

  #checkIn(milliseconds) {
    clearTimeout(this.#timer);
    if (!document.hidden && !this.#stopped) this.#timer = setTimeout(() => this.#check(), milliseconds);
  }
}
