// A game's options and its pack as the host is choosing them: for a new table or lesson, or for one in its lobby.

import { h } from "../dom.js";
import { tableFor } from "../games/index.js";
import { openDialog } from "../overlays.js";
import { PackChoice } from "../packs/choice.js";
import { Forecast, explainSetup } from "../packs/forecast.js";
import { t } from "../text.js";
import { checkbox, form } from "../widgets.js";
import { control, defaults, fieldsOf, valuesOf } from "./options.js";

/** @import { GameInfo } from "parlour-client" */

const isWide = ({ type }) => Number(type === "boolean" || type === "object");

/** A browser cannot point at a wrong value that is folded away. */
function openWhenInvalid(details) {
  details.addEventListener("invalid", () => (details.open = true), true);
}

export class TablePlan {
  #fields;
  #setup;

  /**
   * @param {GameInfo} game
   * @param {Record<string, any>} options Those that differ from the defaults.
   */
  constructor(game, options) {
    this.game = game;
    this.#fields = fieldsOf(game.options_schema);
    this.#setup = { featured: [], applies: () => true, ...tableFor(game.id).setup };
    const [usual, { pack }] = [defaults(this.#fields), this.#setup];
    this.typed = { ...usual, ...structuredClone(options) };
    const id = pack && ![usual[pack], "own"].includes(this.typed[pack]) ? this.typed[pack] : null;
    if (id) this.typed[pack] = usual[pack];
    this.choice = pack && new PackChoice(pack, id);
  }

  /** Those that count under the other options. */
  fields() {
    return this.#fields.filter(({ name }) => this.#setup.applies(name, this.typed));
  }

  get hasOwnPack() {
    return this.#takesPack && this.typed[this.#setup.pack] !== "own" && this.choice.isOwn;
  }

  /** It differs, as JSON, whenever the options may. */
  get version() {
    return [this.typed, this.choice?.version];
  }

  /**
   * As the API takes them. It stores the host's file, if they have chosen one.
   * @param {string} language The game's.
   */
  async options(language) {
    const options = valuesOf(this.fields(), this.typed);
    if (this.hasOwnPack) options[this.#setup.pack] = await this.choice.id(language);
    return options;
  }

  /**
   * @param {string} language The game's.
   * @param {{first?: unknown, verdict?: unknown}} more A field to put before the options, and words on the pack.
   */
  draw(language, { first, verdict }) {
    const { typed, choice } = this;
    const { pack, featured } = this.#setup;
    const fields = this.fields().filter(({ name }) => name !== pack).sort((a, b) => isWide(a) - isWide(b));
    const controls = (shown) => fields.filter(({ name }) => featured.includes(name) === shown).map((each) => control(each, typed));
    const bringOwn = (on) => (typed.objects = on ? "own" : "catalogue");
    return [
      h("div.options", first, controls(true)),
      this.#takesPack && [
        pack === "objects" && checkbox(t("option.objects.own"), typed.objects === "own", bringOwn),
        typed[pack] !== "own" && choice.draw(language, { verdict }),
      ],
      h("details.more-options", { mounted: openWhenInvalid }, h("summary", t("setup.more")), h("div.options", controls(false))),
    ];
  }

  /**
   * What differs from these options. A pack that was chosen again is named, so that its edits are read.
   * @param {{language: string, options: Record<string, unknown>}} played
   */
  async changesTo({ language, options }) {
    const isNew = ([name, value]) =>
      JSON.stringify(value) !== JSON.stringify(options[name]) || (name === this.#setup.pack && this.choice.isTouched);
    return Object.fromEntries(Object.entries(await this.options(language)).filter(isNew));
  }

  get #takesPack() {
    return this.fields().some(({ name }) => name === this.#setup.pack);
  }
}

/**
 * Change the options and the pack of a session or a lesson that has not started.
 * @param {GameInfo} game
 * @param {{language: string, options: Record<string, unknown>, table_size?: number}} played
 * @param {(changes: {options: object}) => Promise<unknown>} update
 */
export function openOptions(game, played, update) {
  const [plan, forecast] = [new TablePlan(game, played.options), new Forecast()];
  let fault = null;
  const save = async (close) => {
    try {
      await update({ options: await plan.changesTo(played) });
      plan.choice?.keep();
      close();
    } catch (problem) {
      fault = { version: JSON.stringify(plan.version), text: explainSetup(problem) };
    }
  };
  return openDialog(t("host.options"), (close) => {
    const refusal = fault?.version === JSON.stringify(plan.version) && h("p.fault", { role: "alert" }, fault.text);
    return form(
      ".stack.table-options",
      () => save(close),
      h("p.note", t("host.options.hint")),
      plan.draw(played.language, { verdict: !refusal && forecast.draw(plan, played.language, played.table_size) }),
      refusal,
      h("button.primary", t("save")),
    );
  });
}
