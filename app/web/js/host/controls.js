// The host's buttons, along the foot of the screen.

import { h } from "../dom.js";
import { icon } from "../icons.js";
import { tableButtons } from "../lesson/controls.js";
import { confirmed, openDialog } from "../overlays.js";
import { go, place } from "../places.js";
import { t } from "../text.js";
import { singleClick } from "../widgets.js";
import { openPeople } from "./people.js";
import { openOptions } from "./plan.js";
import { openRecords } from "./records.js";

function button(sign, label, onclick, { primary = false, disabled = false } = {}) {
  return h("button", { key: sign, onclick: singleClick(onclick), disabled, class: { primary } }, icon(sign), label);
}

async function end(seat) {
  const how = await openDialog(t("host.end"), (close) => [
    h("button.primary", { onclick: () => close("finish") }, t("host.finish")),
    h("p.note", t("host.finish.hint")),
    h("button", { onclick: () => close("abort") }, t("host.abort")),
    h("p.note", t("host.abort.hint")),
  ]);
  if (how) await seat.control(how);
}

async function rematch(seat) {
  if (!seat.turn.rematch && !(await confirmed(t("host.rematch"), t("host.rematch.sure")))) return;
  const next = seat.turn.rematch ?? (await seat.call("POST", "/rematch")).id;
  if (place.table) go({ ...place, table: next }); // a game that was opened from My games stays where it is
}

function buttons(seat) {
  const { status, step, view, waiting_for } = seat.turn;
  const people = button("people", t("players"), () => openPeople(seat));
  const records = button("download", seat.over ? t("records.results") : t("records"), () => openRecords(seat), {
    primary: seat.over,
  });
  const inLesson = seat.session.lesson_id && tableButtons(seat);
  if (seat.over && inLesson) return inLesson;
  if (seat.over) {
    const another = button("plus", t("host.another"), () => go({ screen: "setup" }));
    return [people, another, button("again", seat.turn.rematch ? t("games.next") : t("host.rematch"), () => rematch(seat)), records];
  }
  if (status === "lobby") {
    const disabled = view.players.length < seat.game.min_players;
    const update = (changes) => seat.call("PATCH", "", changes).finally(seat.readSession);
    const options = button("menu", t("host.options"), () => openOptions(seat.game, seat.session, update));
    return [people, options, records, button("play", t("host.start"), () => seat.control("start"), { primary: true, disabled })];
  }
  const paused = status === "paused";
  const pause = () => seat.control(paused ? "resume" : "pause");
  return [
    inLesson || [people, records],
    button("stop", t("host.end"), () => end(seat)),
    h(
      "button",
      { onclick: singleClick(pause), class: { primary: paused } },
      paused ? [icon("play"), t("host.resume")] : [icon("pause"), t("host.pause")],
    ),
    !paused && waiting_for.length > 0 && button("skip", t("host.skip"), () => seat.control("skip", { step })),
    seat.can("ready") && button("check", t("review.confirm"), () => seat.move("ready"), { primary: true }),
  ];
}

export function hostControls(seat) {
  return h("nav.controls", { "aria-label": t("host.controls") }, buttons(seat));
}
