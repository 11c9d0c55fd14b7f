// The first screen: join a game, return to one, or host one.

import { client } from "../api.js";
import { h } from "../dom.js";
import { emblem, gamesWithTables } from "../games/index.js";
import { icon } from "../icons.js";
import { explain } from "../overlays.js";
import { forgetSeat, go, place, recentSeats, rememberSeat } from "../places.js";
import { noteJoin, seatHeld } from "../returning.js";
import { t } from "../text.js";
import { NAME_BOX, UNAIDED, bar, bound, dots, field, form, heading, languagePicker } from "../widgets.js";

const typed = { code: "", name: "", linkedCode: null, fault: null, busy: false, held: null };

async function join(role) {
  if (typed.busy) return;
  Object.assign(typed, { busy: true, fault: null });
  try {
    // Once their seat has been offered, joining again is meant: two pupils of one name may share a device.
    typed.held = typed.held ? null : await seatHeld(typed.code, typed.name, role);
    if (typed.held) return;
    const seat = await client.join(typed.code, typed.name, { role, invite: place.invite ?? undefined });
    rememberSeat({ token: seat.token, name: seat.name, typedName: typed.name, code: typed.code.toUpperCase() });
    noteJoin({ token: seat.token, typedName: typed.name });
    go({ token: seat.token });
  } catch (problem) {
    typed.fault = problem.code === "not_found" ? t("join.no_such_code") : explain(problem);
    if (["not_on_roster", "seat_claimed"].includes(problem.reason)) typed.fault = problem.detail;
    if (problem.code === "joining_closed" && role === "spectator") typed.fault = t("join.no_watchers");
  } finally {
    typed.busy = false;
  }
}

function heldSeat(token) {
  const onclick = () => {
    typed.held = null;
    go({ token });
  };
  const back = h("button.primary.big", { type: "button", onclick, mounted: (button) => button.focus() }, t("join.return"));
  return [h("p.warning", { role: "alert" }, t("join.held")), back];
}

function joinForm() {
  const code = { ...bound(typed, "code"), ...UNAIDED, autocapitalize: "characters", required: true, maxlength: 12 };
  const name = { ...bound(typed, "name"), ...NAME_BOX, pattern: ".*\\S.*" };
  return form(
    ".paper.stack",
    (event) => join(event.submitter?.value || "player"),
    h("h2", t("join.title")),
    field(t("join.code"), h("input.code-input", { ...code, "data-focus": Boolean(place.name) })),
    field(t("join.name"), h("input", { ...name, "data-focus": Boolean(place.code) })),
    typed.fault && h("p.fault", { role: "alert" }, typed.fault),
    typed.held && heldSeat(typed.held),
    h("button.big", { value: "player", class: { primary: !typed.held } }, t("join.play"), typed.busy && dots()),
    h("button.link", { value: "spectator" }, t("join.watch")),
  );
}

function recent({ token, name, code }) {
  const label = t("home.return", { name: name ?? t("host"), code });
  const forget = () => forgetSeat(token);
  return h(
    "li.row",
    { key: token },
    h("button.grow", { onclick: () => go({ token }) }, icon("again"), label),
    h("button.bare", { "aria-label": `${t("home.forget")}: ${label}`, onclick: forget }, icon("cross")),
  );
}

export function homeScreen() {
  if (place.code && place.code !== typed.linkedCode) typed.code = typed.linkedCode = place.code;
  if (place.name && place !== typed.place) Object.assign(typed, { place, name: place.name, code: "" });
  if (typed.heldFor !== `${typed.code} ${typed.name}`) Object.assign(typed, { held: null, heldFor: `${typed.code} ${typed.name}` });
  const seats = recentSeats();
  return [
    bar("Parlour", languagePicker()),
    h(
      "main.home",
      { class: { invited: place.code } },
      h(
        "div.welcome",
        h("div.emblems", gamesWithTables().slice(0, 3).map(emblem)),
        heading(t("home.title")),
        h("p.hint", t("home.lead")),
      ),
      h(
        "div.stack",
        seats.length > 0 && h("ul.stack.tight", seats.map(recent)),
        joinForm(),
        h(
          "div.row.hosting",
          h("button", { onclick: () => go({ screen: "setup" }) }, icon("plus"), t("setup.title")),
          h("button", { onclick: () => go({ screen: "setup", forClass: true }) }, icon("people"), t("lesson.new")),
          h("button", { onclick: () => go({ screen: "games" }) }, icon("menu"), t("games.title")),
        ),
      ),
    ),
  ];
}
