// The SDK's seat, as the screens and the games' modules use it: with the game's description, and what is being typed.

import { client } from "./api.js";
import { allItems, unlessRefused } from "./background.js";
import { redraw } from "./dom.js";
import { noteHosted } from "./host/memory.js";
import { hasLeft, withoutLeavers } from "./leavers.js";
import { showFault } from "./overlays.js";
import { keepSeatUntil, place } from "./places.js";
import { t } from "./text.js";
import { Typing } from "./typing.js";

const DELIVERIES_GAP_MS = 5000;
const DOUBLE_TAP_MS = 600;
// The turn that follows explains these better than a message would.
const OVERTAKEN = new Set(["not_your_move", "game_over", "paused"]);

export class Seat {
  turn = null;
  session = null;
  scores = null;
  /** For a lesson's pupil. */
  lesson = null;
  game = null;
  deliveries = [];
  /** What is being typed or chosen in the present step. */
  local = {};
  typing = new Typing(this);
  online = true;
  gone = false;
  #seat;
  #underWay = new Set();
  #closed = false;
  #gameAsked = null;
  #language = null;
  #deliveriesTimer;

  /** `scoresKey(turn)` changes when the scoreboard may have, and is null while none is shown. */
  constructor(token, scoresKey, sessionId) {
    this.token = token;
    this.#seat = client.seat(token, { scoresKey, sessionId });
    this.#seat.subscribe(this.#show);
    this.#seat.onError((error) => {
      if (!OVERTAKEN.has(error.code)) showFault(error);
      redraw();
    });
  }

  close() {
    this.#closed = true;
    this.#seat.close();
    this.typing.cancel();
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
    if (hasLeft(this, playerId)) return t("players.gone");
    return playerId === "host" ? t("host") : (this.#seat.name(playerId) ?? "…");
  }

  now() {
    return this.#seat.now();
  }

  readSession = () => this.#seat.refresh();

  /** The session's warnings are in the language in which it was read. */
  speak(language) {
    if (!this.session?.warning_details.length || language === this.#language) return;
    this.#language = language;
    this.readSession();
  }

  /** A request about this session, retried for as long as the page stays in this seat. */
  call(method, path, body, options = {}) {
    return this.#seat.request(method, path, { body, ...options });
  }

  /** Submit an action for the step in view. It resolves to whether it was taken. */
  async submit(action, { step = this.turn.step, ...options } = {}) {
    try {
      await this.#seat.submit({ ...this.turn, step }, action, options);
      return true;
    } catch (problem) {
      if (OVERTAKEN.has(problem.code)) return false;
      throw problem;
    }
  }

  /** As `submit`, but a second tap does nothing while the first is on its way. Moves on different `subject`s all go. */
  move(type, fields = {}, subject = "") {
    return this.alone(`${type} ${subject}`, () => this.submit({ type, ...fields }));
  }

  /** A handler for a button whose meaning changes once it is pressed, so that a double tap counts once. */
  steady(id, handler) {
    return ({ timeStamp }) => {
      const pressedAt = (this.local.pressedAt ??= new Map());
      if (timeStamp - pressedAt.get(id) < DOUBLE_TAP_MS) return;
      pressedAt.set(id, timeStamp);
      return handler();
    };
  }

  /** One of the host's controls that reply with a turn, such as `start` or `skip`. */
  control(name, body) {
    return this.alone(name, async () => {
      // The start of a self-paced game closes joining, which would shut out the latecomers that it stays open for.
      const reopens = name === "start" && this.session.options.keep_open && this.session.joining === "open";
      const turn = await this.#seat.control(name, body);
      if (reopens) await this.call("PATCH", "", { joining: "open" }).finally(this.readSession);
      return turn;
    });
  }

  startAttempt = () => this.#seat.startAttempt();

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

  #show = ({ turn, session, scores, lesson, online, gone }) => {
    if (turn?.step !== this.turn?.step) this.local = {};
    const isOwnTable = turn?.you.role === "host" && session && !session.lesson_id && !place.byKey;
    if (isOwnTable && session.id !== this.session?.id) noteHosted(session, this.token);
    const closes = session?.closes_at ?? lesson?.closes_at;
    if (lesson && lesson !== this.lesson && closes) keepSeatUntil(this.token, Date.parse(closes));
    Object.assign(this, { turn, session, scores: withoutLeavers(scores, session), lesson, online, gone });
    this.typing.follow();
    if (turn) this.path = `/v1/sessions/${turn.session_id}`;
    if (turn && turn.game !== this.#gameAsked) this.#readGame(turn.game).catch(unlessRefused);
    // Only the host sees `external_id`, and every pupil who came from a learning platform has one.
    if (!session?.lesson_id && session?.players.some((each) => each.external_id)) this.#deliveriesTimer ??= setTimeout(this.#readDeliveries);
    redraw();
  };

  async #readGame(id) {
    this.#gameAsked = id;
    this.game = await client.request("GET", `/v1/games/${id}`, { token: this.token, again: () => !this.#closed });
    redraw();
  }

  /** Grades on their way to a learning platform. No turn tells of them, so they are read again and again. */
  #readDeliveries = async () => {
    try {
      this.deliveries = await allItems((query) => this.call("GET", `/grade-deliveries?${query}`));
      redraw();
    } catch (error) {
      unlessRefused(error);
    }
    if (!this.#closed && !this.gone) this.#deliveriesTimer = setTimeout(this.#readDeliveries, DELIVERIES_GAP_MS);
  };
}
