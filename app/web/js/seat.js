// All that one token knows and does: its turn, its session, the scores, and its moves.

import { request } from "./api.js";
import { redraw } from "./dom.js";
import { TurnFeed } from "./feed.js";
import { t } from "./text.js";

const REREAD_GAP_MS = 400;
const DELIVERIES_GAP_MS = 5000;
// The turn that follows explains these better than a message would.
const OVERTAKEN = new Set(["not_your_move", "game_over", "paused"]);

/** Runs `read` now, or once more after the run under way, however often it is asked meanwhile. */
function coalesced(read) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    while (wanted) {
      wanted = false;
      await read().catch((error) => error.status === undefined && reportError(error)); // the feed tells of the rest
      redraw();
      await new Promise((resolve) => setTimeout(resolve, REREAD_GAP_MS));
    }
    running = false;
  };
}

export class Seat {
  turn = null;
  session = null;
  scores = null;
  game = null;
  deliveries = [];
  /** What is being typed or chosen in the present step. */
  local = {};
  online = true;
  gone = false;
  #underWay = new Set();
  #names = new Map();
  #closed = false;
  #clockOffset = 0;
  #feed;
  #deliveriesTimer;

  /** `scoresKey(turn)` changes when the scoreboard may have, and is null while none is shown. */
  constructor(token, scoresKey) {
    Object.assign(this, { token, scoresKey });
    this.#read("/v1/me").then((me) => this.#enter(me.session_id), () => this.onGone());
  }

  close() {
    this.#closed = true;
    this.#feed?.stop();
    clearTimeout(this.#deliveriesTimer);
  }

  get isHost() {
    return this.turn.you.role === "host";
  }

  /** As `waiting_for` and `referee` name this caller. */
  get me() {
    return this.turn.you.player_id ?? "host";
  }

  get over() {
    return ["finished", "aborted"].includes(this.turn.status);
  }

  get busy() {
    return this.#underWay.size > 0;
  }

  can(action) {
    return this.turn.actions.includes(action);
  }

  name(playerId) {
    if (playerId === "host") return t("host");
    if (!this.#names.has(playerId)) {
      this.#names.set(playerId, "…");
      this.readSession();
    }
    return this.#names.get(playerId);
  }

  /** The server's time. The device's own clock may be minutes off, and plays no part. */
  now() {
    return performance.now() + this.#clockOffset;
  }

  /** A request about this session, retried for as long as the page stays in this seat. */
  call(method, path, body, options = {}) {
    return request(method, this.path + path, { token: this.token, body, again: this.#again, ...options });
  }

  /** Submit an action for the step in view. It resolves to whether it was taken. */
  async submit(action, { step = this.turn.step, ...options } = {}) {
    try {
      this.onTurn(await this.call("POST", "/submissions", { step, action }, options));
      return true;
    } catch (problem) {
      if (OVERTAKEN.has(problem.code)) return false;
      throw problem;
    }
  }

  /** As `submit`, but a second tap does nothing while the first is on its way. */
  move(type, fields = {}) {
    return this.alone(type, () => this.submit({ type, ...fields }));
  }

  /** One of the host's controls that reply with a turn, such as `start` or `skip`. */
  control(name, body) {
    return this.alone(name, async () => this.onTurn(await this.call("POST", `/${name}`, body)));
  }

  /** One `what` at a time in a step. A slow reply never holds up the next step, which the stream may have brought. */
  async alone(what, work) {
    const id = `${this.turn.step} ${what}`;
    if (this.#underWay.has(id)) return false;
    this.#underWay.add(id);
    try {
      return await work();
    } finally {
      this.#underWay.delete(id);
    }
  }

  onTurn(turn) {
    if (this.#closed || turn.session_id !== this.sessionId) return;
    this.online = true;
    const before = this.turn;
    if (before && turn.version < before.version) return; // a reply that the stream has overtaken
    if (turn.rematch) return this.#enter(turn.rematch);
    this.turn = turn;
    this.#clockOffset = Date.parse(turn.server_time) - performance.now();
    if (turn.step !== before?.step) this.local = {};
    if (turn.view.kind === "lobby") this.#learnNames(turn.view.players);
    const newStatus = turn.status !== before?.status;
    if (newStatus || this.#rosterMayDiffer(turn, before)) this.readSession();
    const key = this.scoresKey(turn);
    if (newStatus || (key !== null && key !== this.scoresKey(before))) this.#readScores();
    redraw();
  }

  onLink(isUp) {
    this.online = isUp;
    redraw();
  }

  onGone() {
    this.gone = true;
    this.close();
    redraw();
  }

  // A turn does not say who has left. At a small table, look at each step; a class of 300 must not.
  #rosterMayDiffer(turn, before) {
    if (this.isHost) return turn.cursor !== before.cursor;
    return turn.step !== before.step && this.session?.players.length <= 12;
  }

  #again = (failures, problem) => {
    if (problem.status !== 429) this.onLink(false);
    return !this.#closed;
  };

  #read(path) {
    return request("GET", path, { token: this.token, again: this.#again });
  }

  #enter(sessionId) {
    if (this.#closed) return;
    this.#feed?.stop();
    this.#names.clear();
    Object.assign(this, { sessionId, path: `/v1/sessions/${sessionId}`, turn: null, session: null, scores: null });
    this.#feed = new TurnFeed(this.path, this.token, this);
    redraw();
  }

  #learnNames(people) {
    for (const { player_id, name } of people) this.#names.set(player_id, name);
  }

  readSession = coalesced(async () => {
    const session = await this.#read(this.path);
    this.game ??= await this.#read(`/v1/games/${session.game}`);
    if (session.id !== this.sessionId) return;
    this.session = session;
    this.#learnNames([...session.players, ...session.spectators]);
    // Only the host sees `external_id`, and every pupil who came from a learning platform has one.
    if (session.players.some((each) => each.external_id)) this.#deliveriesTimer ??= setTimeout(this.#readDeliveries);
  });

  #readScores = coalesced(async () => {
    const path = this.path;
    const scores = await this.#read(`${path}/scores`);
    if (path === this.path) this.scores = scores;
  });

  /** Grades on their way to a learning platform. No turn tells of them, so they are read again and again. */
  #readDeliveries = coalesced(async () => {
    if (this.#closed) return;
    this.#deliveriesTimer = setTimeout(this.#readDeliveries, DELIVERIES_GAP_MS);
    const items = [];
    for (let after = ""; after !== null; ) {
      const page = await this.#read(`${this.path}/grade-deliveries?${new URLSearchParams({ after })}`);
      items.push(...page.items);
      after = page.next;
    }
    this.deliveries = items;
  });
}
