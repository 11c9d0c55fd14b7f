// The host chooses a game, its language, its options and its content.

import { request } from "../api.js";
import { attempt, h } from "../dom.js";
import { emblem, rulesList, tableFor } from "../games/index.js";
import { create } from "../host/key.js";
import { isSharedComputer, rememberHosted } from "../host/memory.js";
import { defaults, valuesOf } from "../host/options.js";
import { TablePlan } from "../host/plan.js";
import { LessonForm } from "../lesson/opening.js";
import { Forecast, explainSetup } from "../packs/forecast.js";
import { go, place, rememberSeat } from "../places.js";
import { gameTitle, known, language, languageNames, speakOf, t } from "../text.js";
import { bar, dots, field, form, heading, languagePicker, select } from "../widgets.js";
import { sharedComputerChoice } from "./my-games.js";

const state = { plans: null, chosen: null, language: null, fault: null, refusedPack: null, busy: false, lesson: null };
const forecast = new Forecast();

function planFor(game) {
  return new TablePlan(game, { ...tableFor(game.id).options, ...(state.lesson && game.lesson_options) });
}

async function loadGames() {
  state.plans = [];
  const { items } = await request("GET", "/v1/games", { again: () => true });
  state.plans = items.map(planFor);
  [state.chosen] = state.plans;
}

const gameLanguage = () => state.language ?? language;

function tableChoice(plan) {
  return { game: plan.game, language: gameLanguage(), version: plan.version, options: () => plan.options(gameLanguage()) };
}

async function openLobby(plan) {
  if (state.busy) return;
  Object.assign(state, { busy: true, fault: null });
  try {
    if (state.lesson) {
      const hosts = await state.lesson.open(tableChoice(plan));
      plan.choice?.keep();
      return go(hosts);
    }
    const made = await create("/v1/sessions", { game: plan.game.id, language: gameLanguage(), options: await plan.options(gameLanguage()) });
    plan.choice?.keep();
    rememberHosted(made.session, made.host_token);
    if (!isSharedComputer()) rememberSeat({ token: made.host_token, code: made.session.code });
    go({ token: made.host_token });
  } catch (problem) {
    Object.assign(state, { fault: explainSetup(problem), refusedPack: String(plan.choice?.version) });
  } finally {
    state.busy = false;
  }
}

function gameChoice(plan) {
  const { game } = plan;
  const oninput = () => Object.assign(state, { chosen: plan, fault: null });
  return h(
    "label.game-choice",
    { class: { chosen: plan === state.chosen } },
    h("input", { type: "radio", name: "game", value: game.id, checked: plan === state.chosen, oninput }),
    emblem(game.id),
    h(
      "span.stack.tight",
      h("strong", gameTitle(game)),
      h("span", known(`${game.id}/game.tagline`)),
      h("small", t("setup.players", { min: game.min_players, max: game.max_players })),
    ),
  );
}

function settings(plan) {
  const { game, typed } = plan;
  const languages = game.languages.map((code) => [code, languageNames()[code] ?? code]);
  const oninput = (event) => (state.language = event.target.value);
  const filledIn = Object.entries(valuesOf(plan.fields(), typed)).filter(([, value]) => value !== null);
  if (state.refusedPack !== String(plan.choice?.version)) state.fault = null;
  return h(
    "div.paper.settings",
    { key: game.id, oninput: () => (state.fault = null) },
    h("section.stack.tight", h("h2", t("rules")), rulesList(game, { ...defaults(plan.fields()), ...Object.fromEntries(filledIn) })),
    h(
      "section.stack",
      state.lesson?.fields(tableChoice(plan)),
      plan.draw(gameLanguage(), {
        first: field(t("language.game"), select({ name: "language", value: gameLanguage(), oninput }, languages)),
        verdict: !state.lesson && !state.fault && forecast.draw(plan, gameLanguage()),
      }),
      sharedComputerChoice(),
      state.fault ? h("p.fault", { role: "alert" }, state.fault) : state.lesson?.verdict(),
      h("button.primary.big", state.lesson ? t("lesson.create") : t("setup.create"), state.busy && dots()),
    ),
  );
}

export function setupScreen() {
  if (Boolean(place.forClass) !== Boolean(state.lesson)) {
    Object.assign(state, { plans: null, chosen: null, fault: null, lesson: place.forClass ? new LessonForm() : null });
  }
  if (!state.plans) attempt(loadGames);
  speakOf(state.chosen?.game.id);
  return [
    bar("Parlour", h("button", { onclick: () => go() }, t("back")), languagePicker()),
    h(
      "main.setup",
      heading(state.lesson ? t("lesson.new") : t("setup.title")),
      state.chosen
        ? form(
            ".stack",
            () => openLobby(state.chosen),
            h("fieldset.game-choices", h("legend.unseen", t("setup.game")), state.plans.map(gameChoice)),
            settings(state.chosen),
          )
        : dots(),
    ),
  ];
}
