// The host chooses a game, its language, its options and its content.

import { request } from "../api.js";
import { attempt, h } from "../dom.js";
import { emblem, rulesList, tableFor } from "../games/index.js";
import { create } from "../host/key.js";
import { isSharedComputer, rememberHosted } from "../host/memory.js";
import { control, defaults, fieldsOf, valuesOf } from "../host/options.js";
import { Upload } from "../host/upload.js";
import { LessonForm } from "../lesson/opening.js";
import { Mistake, explain } from "../overlays.js";
import { go, place, rememberSeat } from "../places.js";
import { gameTitle, known, language, languageNames, speakOf, t } from "../text.js";
import { bar, checkbox, dots, field, form, heading, languagePicker, select } from "../widgets.js";
import { sharedComputerChoice } from "./my-games.js";

const state = { plans: null, chosen: null, language: null, fault: null, busy: false, lesson: null };

function planFor(game) {
  const fields = fieldsOf(game.options_schema);
  const { pack, featured = [], applies = () => true } = tableFor(game.id).setup ?? {};
  const typed = { ...defaults(fields), ...tableFor(game.id).options, ...(state.lesson && game.lesson_options) };
  const upload = pack && new Upload(pack);
  return { game, typed, pack, featured, upload, fields: () => fields.filter(({ name }) => applies(name, typed)) };
}

async function loadGames() {
  state.plans = [];
  const { items } = await request("GET", "/v1/games", { again: () => true });
  state.plans = items.map(planFor);
  [state.chosen] = state.plans;
}

const gameLanguage = () => state.language ?? language;

async function optionsOf({ typed, pack, upload, fields }) {
  const options = valuesOf(fields(), typed);
  if (upload?.file && pack in options && options[pack] !== "own") {
    if (upload.fault) throw new Mistake(t("upload.unusable"));
    options[pack] = await upload.store(gameLanguage());
  }
  return options;
}

function tableChoice(plan) {
  const version = [plan.typed, plan.upload?.file?.name, Boolean(plan.upload?.preview), plan.upload?.fault];
  return { game: plan.game, language: gameLanguage(), version, options: () => optionsOf(plan) };
}

async function openLobby(plan) {
  if (state.busy) return;
  Object.assign(state, { busy: true, fault: null });
  try {
    if (state.lesson) return go(await state.lesson.open(tableChoice(plan)));
    const made = await create("/v1/sessions", { game: plan.game.id, language: gameLanguage(), options: await optionsOf(plan) });
    rememberHosted(made.session, made.host_token);
    if (!isSharedComputer()) rememberSeat({ token: made.host_token, code: made.session.code });
    go({ token: made.host_token });
  } catch (problem) {
    state.fault = explain(problem);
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

function content({ pack, typed, upload }) {
  const bringOwn = (on) => (typed.objects = on ? "own" : "catalogue");
  return [
    pack === "objects" && checkbox(t("option.objects.own"), typed.objects === "own", bringOwn),
    typed[pack] !== "own" && upload.draw(gameLanguage()),
  ];
}

function settings(plan) {
  const { game, typed, pack, featured } = plan;
  const isWide = ({ type }) => type === "boolean" || type === "object";
  const fields = plan.fields().filter(({ name }) => name !== pack).sort((a, b) => isWide(a) - isWide(b));
  const controls = (first) =>
    fields.filter(({ name }) => featured.includes(name) === first).map((each) => control(each, typed));
  const filledIn = Object.entries(valuesOf(plan.fields(), typed)).filter(([, value]) => value !== null);
  const languages = game.languages.map((code) => [code, languageNames()[code] ?? code]);
  const oninput = (event) => (state.language = event.target.value);
  return h(
    "div.paper.settings",
    { key: game.id, oninput: () => state.lesson && (state.fault = null) },
    h("section.stack.tight", h("h2", t("rules")), rulesList(game, { ...defaults(plan.fields()), ...Object.fromEntries(filledIn) })),
    h(
      "section.stack",
      state.lesson?.fields(tableChoice(plan)),
      h(
        "div.options",
        field(t("language.game"), select({ name: "language", value: gameLanguage(), oninput }, languages)),
        controls(true),
      ),
      plan.fields().some(({ name }) => name === pack) && content(plan),
      h("details", { mounted: openWhenInvalid }, h("summary", t("setup.more")), h("div.options", controls(false))),
      sharedComputerChoice(),
      state.fault ? h("p.fault", { role: "alert" }, state.fault) : state.lesson?.verdict(),
      h("button.primary.big", state.lesson ? t("lesson.create") : t("setup.create"), state.busy && dots()),
    ),
  );
}

/** A browser cannot point at a wrong value that is folded away. */
function openWhenInvalid(details) {
  details.addEventListener("invalid", () => (details.open = true), true);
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
