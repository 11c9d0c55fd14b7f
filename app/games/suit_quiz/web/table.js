import { address } from "../../js/api.js";
import { h } from "../../js/dom.js";
import { withFormulas } from "../../js/formulas.js";
import { icon } from "../../js/icons.js";
import { contest } from "../../js/screens/ending.js";
import { scoreboard } from "../../js/screens/scores.js";
import { language, t } from "../../js/text.js";
import { dock, mark, readyButton, singleClick } from "../../js/widgets.js";

const LEADERS = 8;
const UNUSED_OPTIONS = {
  questions: ["swaps"],
  random: ["swaps", "questions", "tags", "shuffle_options"],
  cards: ["swaps_per_correct", "questions", "questions_per_turn", "tags", "shuffle_options"],
};

const isPrivate = (seat) => seat.session.options.scoreboard === "private";
const matchesIn = (hand) => t("quiz.matches", { n: hand.filter((card) => card.matches).length });

function fan() {
  const card = (name) => h("img", { src: address(`/v1/pictures/cards/${name}.svg`), alt: "" });
  return h("span.fan", ["espadas-1", "copas-11", "oros-1"].map(card));
}

const still = () => h("div.still-life", fan());

function closing({ session: { closes_at }, lesson }) {
  if (closes_at === lesson?.closes_at) return null; // a pupil's standing says it
  const style = { dateStyle: "medium", timeStyle: "short" };
  return closes_at && t("quiz.closes", { when: new Date(closes_at).toLocaleString(language, style) });
}

function picture({ image, image_alt }) {
  return image && h("img.question-picture", { key: image, src: address(image), alt: image_alt ?? t("quiz.picture") });
}

function question({ question: asked }, seat, prefix = []) {
  const { number, text, options } = asked;
  const option = (label, index) => {
    const content = [h("span.letter", "ABCDEF"[index]), h("span", { dir: "auto" }, withFormulas(label))];
    const onclick = singleClick(() => seat.move("answer", { option: index }));
    return h("li", seat.can("answer") ? h("button.option", { onclick }, content) : h("div.option", content));
  };
  return {
    key: `${prefix} ${number}`,
    eyebrow: [...prefix, t("quiz.question", { n: number, of: seat.session.options.questions_per_turn })].join(" · "),
    title: h("span.question", { class: { long: text.length > 140 }, lang: seat.session.language }, withFormulas(text)),
    body: h(
      "div.asking",
      { class: { pictured: Boolean(asked.image) } },
      picture(asked),
      h("ol.answers", { lang: seat.session.language }, options.map(option)),
    ),
  };
}

function cards({ sample, hand }, seat, { small = false } = {}) {
  const face = ({ image, name }) => h("img", { key: image, src: address(image), alt: name, draggable: "false" });
  const held = (card, position) => {
    const content = [face(card), card.matches && h("span.match", icon("check", t("quiz.match")))];
    const look = { class: { matches: card.matches } };
    const onclick = singleClick(() => seat.move("swap", { position }));
    const swap = h("span.swap", icon("swap"), t("quiz.swap"));
    const button = h("button.card", { ...look, onclick }, content, swap);
    return h("li", seat.can("swap") ? button : h("div.card", look, content));
  };
  return h(
    "div.deal",
    { class: { small } },
    h("figure.sample", h("div.card", face(sample)), h("figcaption", h("small", t("quiz.sample")), sample.name)),
    h("ul.hand", { "aria-label": t("quiz.hand") }, hand.map(held)),
  );
}

function swapping(view) {
  const state = `${matchesIn(view.hand)} · ${t("quiz.swaps", { n: view.swaps_left })}`;
  return h("p.counter", { role: "status" }, state);
}

function answerKey(answers) {
  const line = ({ text, options, chosen, answer, explanation, ...rest }) =>
    h(
      "li.entry",
      mark(chosen === answer),
      h(
        "span.grow",
        h("span.asked", { dir: "auto" }, withFormulas(text)),
        picture(rest),
        h(
          "span",
          chosen !== answer && [
            chosen === null ? h("em", t("quiz.no_answer")) : h("s", withFormulas(options[chosen])),
            " → ",
          ],
          h("strong", withFormulas(options[answer])),
        ),
        explanation && h("span.explanation", { dir: "auto" }, withFormulas(explanation)),
      ),
    );
  return answers?.length > 0 && h("ol.paper.answer-key", answers.map(line));
}

function outcome(view, seat) {
  return h("div.outcome", cards(view, seat, { small: view.answers?.length > 0 }), answerKey(view.answers));
}

function progress({ seated, playing, done, absent }) {
  const count = (n, label) => h("li", h("strong", n), label);
  return h(
    "div.progress",
    h("div.meter", { "aria-hidden": true, vars: { done: (done + absent) / (seated || 1) } }),
    h(
      "ul",
      count(seated - playing - done - absent, t("quiz.to_start")),
      count(playing, t("quiz.playing")),
      count(done, t("quiz.finished")),
      absent > 0 && count(absent, t("quiz.absent")),
    ),
  );
}

/** What everyone but the player sees. */
function waiting(view, seat) {
  if (!view.player) return { title: t("quiz.progress"), hint: closing(seat), body: [still(), progress(view.progress)] };
  const name = seat.name(view.player);
  const eyebrow = t("quiz.turn_of", { name });
  if (view.question) return question(view, seat, [eyebrow]);
  if (view.stage === "cards") {
    return { eyebrow, title: t("quiz.cards"), body: [cards(view, seat), swapping(view)] };
  }
  if (view.hand) return { eyebrow, title: matchesIn(view.hand), body: outcome(view, seat) };
  return { title: eyebrow, body: [still(), progress(view.progress)] };
}

export default {
  views: {
    waiting,
    briefing: (view, seat) => ({
      title: t("quiz.your_turn"),
      hint: t(`quiz.briefing.${seat.session.options.variant}`, { n: seat.session.options.questions_per_turn }),
      body: [still(), dock(readyButton(seat, t("quiz.ready")))],
    }),
    question: (view, seat) => question(view, seat),
    cards: (view, seat) => ({
      title: t("quiz.cards"),
      hint: t("quiz.cards.hint"),
      body: [
        cards(view, seat),
        dock(swapping(view), h("button.primary", { onclick: () => seat.move("stand") }, t("quiz.stand"))),
      ],
    }),
    result: (view, seat) => ({
      title: matchesIn(view.hand),
      body: [outcome(view, seat), dock(readyButton(seat, t("continue")))],
    }),
    done: (view, seat) => ({
      title: matchesIn(view.hand),
      hint: [t(seat.session.options.variant === "questions" ? "quiz.done" : "quiz.done.plain"), " ", closing(seat)],
      body: cards(view, seat),
    }),
    absent: () => ({ title: t("quiz.missed"), hint: t("quiz.missed.hint"), body: still() }),
  },
  side(seat) {
    // The host may read a private scoreboard, and the class must not read it off the projector.
    if (isPrivate(seat) && seat.isHost) return null;
    const rows = seat.scores?.rows.filter((row, index) => index < LEADERS || row.player_id === seat.me);
    return scoreboard(seat, { rows, columns: ["matches"] });
  },
  ending(seat) {
    const { view } = seat.turn;
    const own = view.hand && outcome(view, seat);
    if (!isPrivate(seat)) {
      const { title, body } = contest(seat);
      return { title, body: [body, own] };
    }
    const folded = h("details.narrow", h("summary", t("quiz.private")), scoreboard(seat));
    return { body: seat.isHost ? [progress(view.progress), folded] : [scoreboard(seat), own] };
  },
  rules: ([, deal, swap, ranking], { variant, questions_per_turn, swaps }) => [
    t(`quiz.rule.${variant}`, { n: variant === "cards" ? swaps : questions_per_turn }),
    deal,
    swap,
    variant === "cards" ? t("quiz.rule.most") : ranking,
  ],
  goesOn: ({ keep_open }) => keep_open,
  scoresKey: ({ view }) => (view.kind === "waiting" ? `${view.progress.done} done` : null),
  emblem: fan,
  setup: {
    pack: "questions",
    featured: ["pace"],
    ownQuestions: ({ variant }) => variant === "questions",
    applies: (option, { variant }) => !UNUSED_OPTIONS[variant]?.includes(option),
  },
};
