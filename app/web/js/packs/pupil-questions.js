// The host gives one pupil questions of their own, in a session or in a lesson.

import { h } from "../dom.js";
import { tableFor } from "../games/index.js";
import { openDialog } from "../overlays.js";
import { t } from "../text.js";
import { form } from "../widgets.js";
import { PackChoice } from "./choice.js";
import { explainSetup } from "./forecast.js";

/**
 * @typedef {{game: string, language: string, options: object}} Played A session or a lesson.
 * @typedef {{name: string, settings?: Record<string, unknown> | null}} Pupil
 * @typedef {(changes: {settings: object}) => Promise<unknown>} Update
 */

/**
 * @param {Played} played
 * @param {Pupil} pupil
 * @param {Update} update
 */
function openOwnQuestions({ language }, { name, settings }, update) {
  const choice = new PackChoice("questions", /** @type {string} */ (settings?.questions));
  let fault = null;
  const save = async (close) => {
    try {
      if (choice.isTouched) await update({ settings: { questions: await choice.id(language) } });
      choice.keep();
      close(true);
    } catch (problem) {
      fault = { version: String(choice.version), text: explainSetup(problem) };
    }
  };
  return openDialog(t("own_questions"), (close) =>
    form(
      ".stack",
      () => save(close),
      h("p", t("own_questions.hint", { name })),
      choice.draw(language, { without: t("own_questions.none") }),
      fault?.version === String(choice.version) && h("p.fault", { role: "alert" }, fault.text),
      h("button.primary", t("save")),
    ),
  );
}

/**
 * The button for a pupil's dialog, in a game that lets a seat have its own questions.
 * @param {Played} played
 * @param {Pupil} pupil
 * @param {Update} update
 * @param {() => void} close Closes that dialog, once they have been saved.
 */
export function ownQuestionsButton(played, pupil, update, close) {
  const onclick = async () => (await openOwnQuestions(played, pupil, update)) && close();
  return tableFor(played.game).setup?.ownQuestions?.(played.options) && h("button", { onclick }, t("own_questions"));
}
