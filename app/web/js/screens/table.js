// The frame around a session: the bar, the stage with its clock, the people, and the host's controls.

import { countdown } from "../countdown.js";
import { h } from "../dom.js";
import { sceneOf, scoresKey, tableFor, tableRules } from "../games/index.js";
import { hostControls } from "../host/controls.js";
import { showOwnLink } from "../host/link.js";
import { seatInView } from "../host/playing.js";
import { deliveries } from "../host/records.js";
import { icon } from "../icons.js";
import { pupilNotice, waitingRoom } from "../lesson/pupil.js";
import { confirmed, openDialog } from "../overlays.js";
import { forgetSeat, go } from "../places.js";
import { gameTitle, t } from "../text.js";
import { NAME_BOX, bar, bound, dots, field, form, heading, languagePicker, person, warnings } from "../widgets.js";
import { ending } from "./ending.js";
import { invitation, lobby } from "./lobby.js";
import { endsWithout, nextTable, ownGrade } from "./parting.js";

function message(title, ...rest) {
  return [bar("Parlour"), h("main.message.stack", { key: title }, heading(title), rest)];
}

function paused() {
  return { title: t("paused.title"), hint: t("paused.hint"), body: h("div.big-sign", icon("pause")) };
}

function underWay(seat) {
  return !seat.over && seat.turn.status !== "lobby";
}

function scene(seat) {
  if (seat.over) return ending(seat);
  if (seat.turn.status === "lobby") return seat.session.lesson_id ? waitingRoom(seat) : lobby(seat);
  return seat.turn.status === "paused" ? paused() : sceneOf(seat);
}

export function tableScreen(seat) {
  if (seat.gone) {
    forgetSeat(seat.token);
    const home = h("button.primary.big", { onclick: () => go() }, t("home"));
    return message(t("gone.title"), h("p.hint", t("gone.hint")), home);
  }
  if (!seat.turn || !seat.session || !seat.game) {
    return message(seat.online ? t("loading") : t("reconnecting"), dots());
  }
  const shown = seatInView(seat);
  const { turn } = shown;
  const { eyebrow, title, hint, body, byClock, key = title } = scene(shown);
  const side = turn.status === "playing" && scoresKey(turn) !== null && tableFor(turn.game).side(shown);
  const state = { "data-status": turn.status, "data-view": turn.view.kind, "data-step": turn.step };
  return [
    bar(gameTitle(seat.game), tools(seat)),
    h("div.offline", { role: "status" }, !seat.online && h("p", t("reconnecting"), dots())),
    h(
      "main.table",
      { ...state, class: { projected: turn.you.role !== "player", busy: seat.busy || shown.busy, "with-side": side } },
      h(
        "div.stage",
        { key: `${turn.status} ${turn.view.kind} ${key}` },
        h(
          "div.stage-head",
          h("div", eyebrow && h("p.eyebrow", eyebrow), heading(title), hint && h("p.hint", hint)),
          turn.deadline && h("div.clock", countdown(shown), byClock),
        ),
        shown.typing.notice(),
        ownGrade(shown),
        pupilNotice(seat),
        body,
        nextTable(seat),
        seat.isHost && underWay(seat) && warnings(seat.session),
        seat.isHost && deliveries(seat),
      ),
      side && h("div.side", side),
    ),
    seat.isHost && hostControls(seat),
  ];
}

function tools(seat) {
  const { turn, session } = seat;
  const rules = () => openDialog(t("rules"), () => tableRules(seat));
  const invite = () => openDialog(t("lobby.title"), () => session.code && invitation(seat));
  return [
    seat.isHost &&
      underWay(seat) &&
      session.code &&
      h("button", { onclick: invite }, t("join.code"), h("strong.code-chip", session.code)),
    !seat.isHost && h("p.you", person(seat, seat.me)),
    h("button.round", { onclick: rules, "aria-label": t("rules"), title: t("rules") }, icon("help")),
    h("button.round", { onclick: () => openMenu(seat), "aria-label": t("menu"), title: t("menu") }, icon("menu")),
  ];
}

function openMenu(seat) {
  seat.readSession(); // others may have left
  const typed = { name: seat.turn.you.name };
  const { naming, players, spectators } = seat.session;
  const locked = [...players, ...spectators].some((each) => each.player_id === seat.me && each.name_locked);
  const mayRename = naming !== "host" && !locked;
  const ownSeat = `/players/${seat.me}`;
  const leave = async () => {
    const consequence = endsWithout(seat, seat.me) ? "leave.ends" : seat.lesson ? "me.leave.sure" : "leave.sure";
    if (!(await confirmed(t("leave"), t(consequence)))) return;
    await seat.call("DELETE", ownSeat);
    if (seat.session.lesson_id) return; // a pupil goes back to the waiting room
    forgetSeat(seat.token);
    go();
  };
  const rename = async (close) => {
    await seat.call("PATCH", ownSeat, typed);
    seat.readSession();
    close();
  };
  return openDialog(t("menu"), (close) => [
    field(t("language.page"), languagePicker()),
    !seat.isHost &&
      seat.turn.status === "lobby" &&
      mayRename &&
      !seat.lesson?.claiming &&
      form(
        ".row.bottom",
        () => rename(close),
        field(t("join.name"), h("input", { ...bound(typed, "name"), ...NAME_BOX })),
        h("button", t("save")),
      ),
    h("button", { onclick: () => go() }, t("home")),
    seat.lesson && h("button", { onclick: () => showOwnLink(seat) }, t("me.link")),
    !seat.isHost && !seat.over && !(seat.session.lesson_id && seat.turn.status === "lobby") && h("button.danger", { onclick: leave }, t("leave")),
  ]);
}
