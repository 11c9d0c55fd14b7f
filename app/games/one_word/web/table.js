import { h } from "../../js/dom.js";
import { icon } from "../../js/icons.js";
import { Mistake } from "../../js/overlays.js";
import { peopleAtTable, scoreboard } from "../../js/screens/scores.js";
import { known, t } from "../../js/text.js";
import { UNAIDED, bound, dock, dots, field, form, person, readyButton } from "../../js/widgets.js";

const NUMBERS = [1, 2, 3, 4, 5];
const OUTCOME_SIGNS = { right: "check", wrong: "cross", pass: "dash" };
const WORD_BOX = { ...UNAIDED, required: true, maxlength: 60, pattern: ".*\\S.*" };

const tally = ({ score, cards_left }) => `${t("word.won", { n: score })} · ${t("word.left", { n: cards_left })}`;
const guesser = (view, seat) => ({ name: seat.name(view.guesser) });
const numeral = (number) => h("span.numeral", { "data-number": number }, number);
const lettering = (tag, word) => h(tag, { class: { long: word.length > 11 } }, word);

/** The card. Without its words it is seen from the back. */
function card(words, numbers = NUMBERS) {
  const line = (number) => h("li", numeral(number), words ? words[number - 1] : h("span.blank"));
  return h("ol.word-card", { "aria-hidden": !words }, numbers.map(line));
}

function secret({ number, word }, label = t("word.secret")) {
  return h("p.secret", h("small", label), h("span", number && numeral(number), h("strong", word)));
}

function easel(seat, playerId, face, { cancelled = false, under = null } = {}) {
  return h("li.easel", { class: { cancelled } }, h("div.board", face), person(seat, playerId), under);
}

function easels(items) {
  return h("ul.easels", { class: { many: items.length > 4 } }, items);
}

function judged(seat, clue) {
  const { id, player_id, word, cancelled, reason, sure, overruled, locked } = clue;
  const why = known(`reason.${overruled && !cancelled ? "restored" : reason}`);
  const face = [
    cancelled ? [lettering("s", word), h("span.unseen", t("word.cancelled"))] : lettering("strong", word),
    why && h("small", why, !sure && !overruled && reason !== "invented" && ` (${t("reason.unsure")})`),
  ];
  const verb = cancelled ? t("word.allow") : t("word.cancel");
  const onclick = seat.steady(id, () => seat.move("rule", { clue_id: id, cancelled: !cancelled }, id));
  const under = seat.can("rule") && !locked && h("button.small", { onclick, "aria-label": `${verb}: ${word}` }, verb);
  return easel(seat, player_id, face, { cancelled, under });
}

function cluesLeft({ clues }, seat) {
  if (!clues.length) return h("p.paper.narrow.centred", t("word.no_clues"));
  return easels(clues.map(({ player_id, word }) => easel(seat, player_id, lettering("strong", word))));
}

/** The writers' easels from behind. */
function turnedAway(view, seat) {
  const back = (player_id) => {
    const busy = seat.turn.waiting_for.includes(player_id);
    return easel(seat, player_id, h("span.back", busy ? dots() : icon("check", t("word.done"))));
  };
  return easels(view.writers.map(back));
}

function choose(view, seat) {
  const numbers = NUMBERS.slice(0, view.card?.length ?? Math.max(...view.numbers));
  if (!seat.can("choose")) {
    const hint = view.card && t("word.keep_secret", guesser(view, seat));
    return { title: t("word.choosing", guesser(view, seat)), hint, body: card(view.card, numbers) };
  }
  const button = (number) => {
    const onclick = () => seat.move("choose", { number });
    return h("button.numeral", { "data-number": number, disabled: !view.numbers.includes(number), onclick }, number);
  };
  return { title: t("word.choose"), hint: t("word.choose.hint"), body: h("div.numbers", numbers.map(button)) };
}

function writerClues(view, seat) {
  if (!seat.can("clues")) {
    const own = view.own_clues.map((word) => easel(seat, seat.me, lettering("strong", word)));
    return { title: t("word.written"), hint: t("wait.others"), body: [secret(view), easels(own)] };
  }
  const names = ["first", "second"].slice(0, view.clues_needed);
  const words = names.map((name) => seat.local[name]?.trim()).filter(Boolean);
  const send = () =>
    seat.move("clues", { words }).catch((problem) => {
      throw problem.reason === "clue_not_one_word" ? new Mistake(t("word.one_only")) : problem;
    });
  const enough = words.length === names.length || seat.session.options.partial_clues;
  seat.typing.sendInTime(words.join(", "), enough && send);
  const box = (name, index) =>
    field(
      names.length > 1 ? t("word.clue_number", { n: index + 1 }) : t("word.clue"),
      h("input.large", { ...bound(seat.local, name), ...WORD_BOX, "data-focus": !index, "aria-describedby": "word" }),
    );
  const another =
    seat.can("ask_another") &&
    h("button.link", { type: "button", onclick: () => seat.move("ask_another") }, t("word.another"));
  return {
    title: t("word.write", { n: names.length }),
    hint: t("word.write.hint", { ...guesser(view, seat), n: names.length }),
    body: [
      h("div", { id: "word" }, secret(view)),
      form(".paper.stack.narrow", send, names.map(box), h("button.primary.big", t("send")), another),
    ],
  };
}

/** What a wrong guess loses besides the card in play: the top of the "pile", a card that was "won", or nothing. */
function extraLoss({ cards_left, score }, seat) {
  if (cards_left > 0) return "pile";
  return seat.session.options.last_card_penalty && score > 0 ? "won" : null;
}

function guess(view, seat) {
  if (!seat.can("guess")) {
    return { title: t("word.guessing", guesser(view, seat)), body: [view.word && secret(view), cluesLeft(view, seat)] };
  }
  const box = { ...bound(seat.local, "word"), ...WORD_BOX, "data-focus": true, "aria-describedby": "clues" };
  const send = () => seat.move("guess", { word: seat.local.word });
  seat.typing.sendInTime(seat.local.word, send);
  return {
    title: t("word.guess"),
    hint: [t(`word.guess.${extraLoss(view, seat) ?? "last"}`), seat.turn.deadline && ` ${t("word.guess.timed")}`],
    body: [
      h("div", { id: "clues" }, cluesLeft(view, seat)),
      form(
        ".paper.stack.narrow",
        send,
        field(t("word.your_guess"), h("input.large", box)),
        h(
          "div.row",
          h("button.primary.big.grow", t("send")),
          h("button.big", { type: "button", onclick: () => seat.move("pass") }, t("word.pass")),
        ),
      ),
    ],
  };
}

function reveal(view, seat) {
  const { outcome, accepted_by } = view;
  const said = view.guess && t("word.said", { ...guesser(view, seat), word: view.guess });
  const cast = accepted_by.filter((voter) => !seat.session.players.some((each) => each.player_id === voter && each.left));
  const votes = outcome === "wrong" && view.votes_needed && t("word.votes", { n: cast.length, of: view.votes_needed });
  const loss = outcome === "wrong" && extraLoss(view, seat);
  // The view counts the outcome only afterwards.
  const score = view.score + (outcome === "right") - (loss === "won");
  const accept = h("button.big", { onclick: () => seat.move("accept") }, t("word.accept"));
  return {
    eyebrow: tally({ score, cards_left: view.cards_left - (loss === "pile") }),
    title: t(`outcome.${outcome}`),
    hint: [said, votes].filter(Boolean).join(" "),
    body: [
      h("div.verdict", { "data-outcome": outcome }, secret(view, t("word.was")), icon(OUTCOME_SIGNS[outcome])),
      loss && h("div.second-loss", card(null), h("p", t(`word.lost.${loss}`))),
      easels(view.clues.map((clue) => judged(seat, clue))),
      dock(seat.can("accept") && accept, readyButton(seat, t("word.next"))),
    ],
  };
}

function history({ history }) {
  const line = ({ word, outcome }) =>
    h("li", { "data-outcome": outcome }, icon(OUTCOME_SIGNS[outcome], t(`outcome.${outcome}`)), word);
  return history?.length > 0 && h("ol.history", { "aria-label": t("word.history") }, history.map(line));
}

const scenes = {
  choose,
  writer_choose: choose,
  easels_hidden: (view, seat) => ({
    title: seat.turn.phase === "review" ? t("word.comparing") : t("word.writing"),
    hint: view.guesser === seat.me ? t("word.no_peeking") : t("word.will_guess", guesser(view, seat)),
    body: turnedAway(view, seat),
  }),
  writer_clues: writerClues,
  writer_review: (view, seat) => ({
    title: t("word.review"),
    hint: seat.can("ready") ? t("word.review.hint") : t("wait.others"),
    body: [
      secret(view),
      easels(view.clues.map((clue) => judged(seat, clue))),
      dock(readyButton(seat, t("word.agree"))),
    ],
  }),
  guess,
  writer_guess: guess,
  reveal,
};

const withTally = (scene) => (view, seat) => ({ eyebrow: tally(view), ...scene(view, seat) });

export default {
  views: Object.fromEntries(Object.entries(scenes).map(([kind, scene]) => [kind, withTally(scene)])),
  side(seat) {
    const { view } = seat.turn;
    const played = history(view);
    return [
      peopleAtTable(seat, (playerId) => playerId === view.guesser && h("span.badge", t("word.guesser"))),
      played && h("section.panel", h("h2", t("word.history")), played),
    ];
  },
  ending(seat) {
    const { score, rating_name, verdict } = seat.scores.team;
    const { cards } = seat.session.options;
    const pips = Array.from({ length: cards }, (_, index) => h("i", { class: { won: index < score } }));
    const team = h(
      "div.team",
      h("p.team-score", h("strong", score), ` / ${cards}`),
      h("div.pips", { "aria-hidden": true }, pips),
      history(seat.turn.view),
    );
    const board = scoreboard(seat, { ranked: false, columns: ["guessed_right", "clues_given", "clues_cancelled"] });
    const rated = seat.turn.status === "finished" && { title: rating_name, hint: verdict };
    return { ...rated, body: h("div.final", team, board) };
  },
  rules: ([team, clue, cancelling], { cards }, players) => [
    team,
    players === 3 ? t("word.rule.two_clues") : clue,
    cancelling,
    t("word.rule.points", { n: cards }),
  ],
  scoresKey: () => "",
  emblem: () => card(null),
  setup: { pack: "words" },
};
