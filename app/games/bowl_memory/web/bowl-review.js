// The memory game's two reviews: marked notes and marked guesses, which the referee may amend.

import { h } from "../../js/dom.js";
import { listOf, t } from "../../js/text.js";
import { dock, mark, person, readyButton } from "../../js/widgets.js";
import { addObjectButton, amend, described, extendButton } from "./amending.js";
import { face, grid, tile } from "./objects.js";

const letters = (text) => text.toLowerCase().replaceAll(/[\s,]/g, "");

function refereeHint(view, seat) {
  return view.referee === seat.me ? t("review.amend") : t("review.wait", { name: seat.name(view.referee) });
}

/** The host's own button is among their controls. */
function confirmMarks(seat) {
  return !seat.isHost && dock(readyButton(seat, t("review.confirm")));
}

function markedNote(seat, note, objects) {
  const line = (entry) => {
    const object = objects.find((each) => each.id === entry.object_id);
    const credited = object && described({ name: object.name, traits: entry.traits });
    const readAs = credited && letters(credited) !== letters(entry.text) && h("small", credited);
    const content = [
      mark(entry.points > 0),
      h("span.grow", entry.text ? h("span", entry.text) : h("em", t("review.added")), readAs),
      h("strong", entry.points > 0 ? `+${entry.points}` : "0"),
    ];
    const amendable = seat.can("amend");
    const onclick = () => amend(seat, entry, objects);
    return h("li", { key: entry.id }, amendable ? h("button.entry", { onclick }, content) : h("div.entry", content));
  };
  const entries = note.entries.filter((entry) => entry.text || entry.object_id); // an addition may have been undone
  return h(
    "section.paper.marked",
    { key: note.player_id },
    h("h2.row.spread", person(seat, note.player_id), h("span.points", t("points", { n: note.points }))),
    entries.length ? h("ul", entries.map(line)) : h("p.note", t("review.blank")),
    addObjectButton(seat, note, objects),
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
    byClock: extendButton(seat),
    body: [
      h("div.row.tabs", view.bowls.map(tab)),
      h(
        "div.review",
        h("div.notes", notes.map((note) => markedNote(seat, note, objects))),
        grid(seat, objects.map((object) => tile(object)), { small: true }),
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
    const onclick = seat.steady(id, () => seat.move("amend_guess", { guess_id: id, right: !right }, id));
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
    byClock: extendButton(seat),
    body: [h("div.notes", view.hidden.map(unveiled)), confirmMarks(seat)],
  };
}
