// What the server says of a table before it opens: that it is ready, how many it serves, or what will not do.

import { Problem, request } from "../api.js";
import { attempt, h } from "../dom.js";
import { heldKey } from "../host/key.js";
import { explain } from "../overlays.js";
import { known, language as pageLanguage, t } from "../text.js";
import { mark, warnings } from "../widgets.js";

/** @import { TablePlan } from "../host/plan.js" */

const CHECK_AFTER_MS = 300;

/** As `explain`, for a refusal of options or packs, where the page's phrase for its code would be about joining. */
export function explainSetup(error) {
  if (!(error instanceof Problem)) return explain(error);
  return known(`forecast.${error.reason}`, error.params) ?? (error.code === "already_started" ? error.detail : explain(error));
}

export class Forecast {
  #version = null;
  #timer;
  /** @type {{check?: {max_players: number, warning_details: object[]}, fault?: string}} */
  #verdict = {};

  /**
   * @param {TablePlan} plan
   * @param {string} language The game's.
   * @param {number} seats The most players that a table may get.
   */
  draw(plan, language, seats = plan.game.max_players) {
    this.#checkSoon(plan, language);
    const { check, fault } = this.#verdict;
    return h("div.stack.tight.pack-forecast", { role: "status" }, fault && h("p.fault", fault), check && this.#outlook(plan, check, seats));
  }

  /** @param {TablePlan} plan */
  #outlook({ choice }, check, seats) {
    const isShort = check.max_players < seats;
    const isReady = !isShort && check.warning_details.length === 0 && choice.size;
    return [
      isShort && h("p.warning", t("forecast.at_most", { n: check.max_players })),
      warnings(check),
      isReady && h("p.row", mark(true), t("upload.ready", { n: choice.size })),
    ];
  }

  /** @param {TablePlan} plan */
  #checkSoon(plan, language) {
    const version = JSON.stringify([plan.game.id, plan.version, language, pageLanguage, heldKey()]);
    if (version === this.#version) return;
    [this.#version, this.#verdict] = [version, {}];
    clearTimeout(this.#timer);
    if (!plan.hasOwnPack || plan.choice.isUnsettled) return;
    this.#timer = setTimeout(() => attempt(() => this.#check(plan, language, version)), CHECK_AFTER_MS);
  }

  /** It asks for no key: that waits until the host presses something. */
  async #check(plan, language, version) {
    const verdict = {};
    try {
      const body = { game: plan.game.id, language, options: await plan.options(language) };
      verdict.check = await request("POST", "/v1/session-checks", { token: heldKey(), body });
    } catch (error) {
      // A pack that a lobby holds plays on, even if it has been deleted or is another key's.
      const isHeld = error.reason === "unknown_pack" && !plan.choice.isTouched;
      if (error.status !== 401 && error.status !== 403 && !isHeld) verdict.fault = explainSetup(error);
    }
    if (version === this.#version) this.#verdict = verdict;
  }
}
