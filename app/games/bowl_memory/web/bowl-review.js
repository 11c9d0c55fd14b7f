// The memory game's two reviews: marked notes and marked guesses, which the referee may amend.

import { h } from "../../js/dom.js";
import { openDialog } from "../../js/overlays.js";
import { listOf, t } from "../../js/text.js";
import { checkbox, dock, field, form, mark, person, readyButton, select } from "../../js/widgets.js";
import { face, grid, tile } from "./objects.js";

const described = ({ name, traits }) => [name, ...traits].join(", ");
const letters = (text) => text.toLowerCase().replaceAll(/[\s,]/g, "");

function refereeHint(view, seat) {
  return view.referee === seat.me ? t("review.amend") : t("review.wait", { name: seat.name(view.referee) });
}

/** The host's own button is among their controls. */
function confirmMarks(seat) {
  return !seat.isHost && dock(readyButton(seat, t("review.confirm")));
}

function amend(seat, entry, objects) {
  const { step } = seat.turn;
  let chosen = objects.find((each) => each.id === entry.object_id);
  let traits = new Set(entry.traits);
  const choose = (event) => {
    chosen = objects.find((each) => each.id === event.target.value);
    traits = new Set();
  };
  const choices = [["", t("amend.nothing")], ...objects.map((each) => [each.id, described(each)])];
  const toggle = (trait) => checkbox(trait, traits.has(trait), (on) => traits[on ? "add" : "delete"](trait));
  const action = () => ({ type: "amend", entry_id: entry.id, object_id: chosen?.id ?? null, traits: [...traits] });
  return openDialog(t("amend.title"), (close) => {
    // It lists the bowl, so it must not outlast the review.
    if (seat.turn.step !== step || !seat.can("amend")) return close();
    return form(
      ".stack",
      () => seat.submit(action(), { step }).then(close),
      h("blockquote", entry.text),
      field(t("amend.object"), select({ value: chosen?.id ?? "", oninput: choose }, choices)),
      chosen?.traits.length > 0 && h("fieldset.row", h("legend", t("amend.traits")), chosen.traits.map(toggle)),
      h("button.primary", t("save")),
    );
  });
}

function markedNote(seat, note, objects) {
  const line = (entry) => {
    const object = objects.find((each) => each.id === entry.object_id);
    const credited = object && described({ name: object.name, traits: entry.traits });
    const readAs = credited && letters(credited) !== letters(entry.text) && h("small", credited);
    const content = [
      mark(entry.points > 0),
      h("span.grow", h("span", entry.text), readAs),
      h("strong", entry.points > 0 ? `+${entry.points}` : "0"),
    ];
    const amendable = seat.can("amend");
    const onclick = () => amend(seat, entry, objects);
    return h("li", { key: entry.id }, amendable ? h("button.entry", { onclick }, content) : h("div.entry", content));
  };
  return h(
    "section.paper.marked",
    { key: note.player_id },
    h("h2.row.spread", person(seat, note.player_id), h("span.points", t("points", { n: note.points }))),
    note.entries.length ? h("ul", note.entries.map(line)) : h("p.note", t("review.blank")),
  );
}

export function review(view, seat) {
  const { local } = seat;
  local.owner ??= view.bowls.find((bowl) => bowl.owner !== seat.me).owner;
  const { objects } = view.bowls.find((bowl) => bowl.owner === local.owner);
  const notes = view.notes.filter((note) => note.owner === local.owner);
  notes.sort((a, b) => (b.player_id === seat.me) - (a.player_id === seat.me));
  const tab = ({ owner }) =>
    h(
      "button",
      { key: owner, "aria-pressed": owner === local.owner, onclick: () => (local.owner = owner) },
      t("bowl.of", { name: seat.name(owner) }),
    );
  const winners = view.winners.map((each) => seat.name(each));
  const named = winners.length > 0 && winners.length <= 3;
  return {
    key: "review",
    eyebrow: t("round", { n: 1 }),
    title: named ? t("review.winners", { n: winners.length, names: listOf(winners) }) : t("review.title"),
    hint: refereeHint(view, seat),
    body: [
      h("div.row.tabs", view.bowls.map(tab)),
      h(
        "div.review",
        h("div.notes", notes.map((note) => markedNote(seat, note, objects))),
        grid(seat, objects.map(tile), { small: true }),
      ),
      confirmMarks(seat),
    ],
  };
}

export function finalReview(view, seat) {
  const line = ({ id, player_id, text, right }) => {
    const content = [
      mark(right),
      h("span.grow", h("span", text), h("small", seat.name(player_id))),
      h("strong", right ? "+10" : "0"),
    ];
    const onclick = () => seat.move("amend_guess", { guess_id: id, right: !right });
    const button = h("button.entry", { onclick, "aria-pressed": right }, content);
    return h("li", { key: id }, seat.can("amend_guess") ? button : h("div.entry", content));
  };
  const unveiled = ({ owner, object }) => {
    const guesses = view.guesses.filter((each) => each.owner === owner);
    return h(
      "section.paper.marked",
      { key: owner },
      h("h2", t("bowl.of", { name: seat.name(owner) })),
      h("div.object.unveiled", face(object)),
      guesses.length ? h("ul", guesses.map(line)) : h("p.note", t("review.blank")),
    );
  };
  return {
    eyebrow: t("round", { n: 2 }),
    title: t("final.title"),
    hint: refereeHint(view, seat),
    body: [h("div.notes", view.hidden.map(unveiled)), confirmMarks(seat)],
  };
}
