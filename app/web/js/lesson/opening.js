// The part of the host's form that opens a lesson: the class, the settings, and what the server says of them beforehand.

import { request } from "../api.js";
import { attempt, h } from "../dom.js";
import { create, heldKey } from "../host/key.js";
import { keepSeats, rememberHosted } from "../host/memory.js";
import { icon } from "../icons.js";
import { explainSetup } from "../packs/forecast.js";
import { listOf, t } from "../text.js";
import { bound, field, mark, select, warnings } from "../widgets.js";
import { settingsFields, settingsOf, typedSettings } from "./settings.js";

/** @import { GameInfo, LessonCheck, Roster } from "parlour-client" */

/**
 * @typedef {object} TableChoice What the rest of the form has chosen.
 * @property {GameInfo} game
 * @property {string} language
 * @property {unknown} version It differs, as JSON, whenever the options may.
 * @property {() => Promise<object>} options It stores the host's file, if they have chosen one.
 */

const CHECK_AFTER_MS = 500;
const COLUMNS = ["name", "external_id", "group"];

/** It asks for no key: that waits until the host presses something. */
const quietly = (path, body) => request("POST", path, { token: heldKey(), body });

/** A roster as text that reads back the same. */
function asText(/** @type {Roster} */ { players }) {
  const used = COLUMNS.filter((column) => players.some((pupil) => pupil[column]));
  const cell = (text) => (text?.includes('"') ? `"${text.replaceAll('"', '""')}"` : (text ?? ""));
  const lines = players.map((pupil) => used.map((column) => cell(pupil[column])).join("\t"));
  return (used.length > 1 ? [used.join("\t"), ...lines] : lines).join("\n");
}

export class LessonForm {
  #typed = { ...typedSettings({}), roster: "", entry: "name" };
  #gameId = null;
  #version = null;
  #timer;
  /** @type {Roster | null} The file's, for its warnings. */
  #file = null;
  /** @type {{roster?: Roster, check?: LessonCheck, fault?: string}} */
  #verdict = {};

  /**
   * Open the lesson, and give the place of its host's screen.
   * @param {TableChoice} choice
   */
  async open(choice) {
    const body = await this.#request(choice, await this.#readRoster(choice, create));
    const { lesson, host_token, seats } = await create("/v1/lessons", body);
    rememberHosted(lesson, host_token);
    keepSeats(lesson.id, seats);
    Object.assign(this.#typed, { title: "", roster: "", opens_at: "", closes_at: "" }); // the next user sees no class list
    [this.#file, this.#verdict] = [null, {}];
    return { token: host_token, lesson: lesson.id };
  }

  /** @param {TableChoice} choice */
  fields(choice) {
    const { game } = choice;
    const typed = this.#typed;
    if (game.id !== this.#gameId) [this.#gameId, typed.table_size, this.#verdict] = [game.id, game.lesson_size, {}];
    this.#checkSoon(choice);
    const selfPaced = this.#verdict.check?.self_paced ?? game.lesson_size === game.max_players;
    const upload = h("input.unseen", { type: "file", name: "roster_file", onchange: (event) => this.#upload(event.target, choice) });
    const entries = ["name", "link"].map((each) => [each, t(`roster.entry.${each}`)]);
    return [
      h(
        "div.upload.stack.tight",
        field(t("roster"), h("textarea", { ...bound(typed, "roster"), rows: 4, spellcheck: "false" })),
        h("div.row", h("label.button", icon("upload"), t("roster.upload"), upload), h("p.note", t("roster.hint"))),
        typed.roster.trim() && [
          this.#file && warnings(this.#file),
          this.#rosterPreview(),
          field(t("roster.entry"), select(bound(typed, "entry"), entries)),
        ],
      ),
      settingsFields(typed, game, { selfPaced }),
    ];
  }

  /** What will not do, or how the class will be seated. */
  verdict() {
    const { check, fault } = this.#verdict;
    const sizes = check?.tables.map((table) => table.pupils) ?? [];
    const bots = check?.tables.reduce((sum, table) => sum + table.bots, 0);
    const seating = t("roster.seating", { n: sizes.length, sizes: listOf([...new Set(sizes)].map(String), "disjunction") });
    return h(
      "div.stack.tight.forecast",
      { role: "status" },
      fault && h("p.fault", fault),
      sizes.length > 0 && !check.self_paced && h("p.row", mark(true), seating, " ", bots > 0 && t("roster.bots", { n: bots })),
      check && warnings(check),
    );
  }

  #rosterPreview() {
    const { roster } = this.#verdict;
    if (!roster) return null;
    const line = ({ name, external_id, group }) =>
      h("li", h("bdi", name), " ", h("small", [external_id, group && `${t("pupil.group")}: ${group}`].filter(Boolean).join(" · ")));
    const count = t("roster.count", { n: roster.players.length });
    return [warnings(roster), h("details", h("summary", count), h("ol.preview", { tabindex: 0, "aria-label": count }, roster.players.map(line)))];
  }

  async #upload(input, { language }) {
    const [file] = input.files;
    if (!file) return;
    const copy = new Blob([await file.arrayBuffer()]);
    input.value = ""; // so that the same file, mended, can be chosen again
    const roster = await create(`/v1/rosters?language=${language}`, copy);
    this.#typed.roster = asText(roster);
    // The others are given again when the text is read.
    this.#file = { ...roster, warning_details: roster.warning_details.filter((each) => each.reason !== "roster_namesakes") };
  }

  /** @returns {Promise<Roster | undefined>} */
  async #readRoster({ language }, send) {
    const text = this.#typed.roster;
    return text.trim() ? send(`/v1/rosters?language=${language}`, new Blob([text])) : undefined;
  }

  /**
   * @param {TableChoice} choice
   * @param {Roster | undefined} roster
   */
  async #request({ game, language, options }, roster) {
    const people = roster && { players: roster.players, claiming: this.#typed.entry === "name" };
    const settings = settingsOf(this.#typed);
    if (game.min_players > 1) settings.attempts = 1;
    return { game: game.id, language, ...settings, ...people, options: await options() };
  }

  /** @param {TableChoice} choice */
  #checkSoon(choice) {
    const version = JSON.stringify([this.#typed, choice.game.id, choice.language, choice.version, heldKey(), t("roster")]);
    if (version === this.#version) return;
    this.#version = version;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => attempt(() => this.#check(choice, version)), CHECK_AFTER_MS);
  }

  /** @param {TableChoice} choice */
  async #check(choice, version) {
    const verdict = {};
    try {
      verdict.roster = await this.#readRoster(choice, quietly);
      verdict.check = await quietly("/v1/lesson-checks", await this.#request(choice, verdict.roster));
    } catch (error) {
      if (error.status !== 401 && error.status !== 403) verdict.fault = explainSetup(error);
    }
    if (version === this.#version) this.#verdict = verdict;
  }
}
