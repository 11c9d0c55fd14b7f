// A host who plays too. The tab follows a second seat: its screens are the player's, over the host's controls.

import { h } from "../dom.js";
import { scoresKey } from "../games/index.js";
import { icon } from "../icons.js";
import { openDialog } from "../overlays.js";
import { amendPlace, place } from "../places.js";
import { Seat } from "../seat.js";
import { t } from "../text.js";
import { NAME_BOX, bound, field, form } from "../widgets.js";
import { keepOwnSeat, keptOwnSeat } from "./memory.js";

/** @type {Seat | null} */
let own = null;
let followed = "";

/** Follow the player's seat that belongs to this place, if it has one. */
export function followOwnSeat() {
  const token = place.plays ?? keptOwnSeat(place.token);
  const wanted = token ? `${token} ${place.table}` : "";
  if (wanted === followed) return;
  followed = wanted;
  own?.close();
  own = token ? new Seat(token, scoresKey, place.table) : null;
}

/**
 * The seat whose screen is shown. A host who plays sees their own again in the lobby, and as the referee.
 * @param {Seat} seat
 */
export function seatInView(seat) {
  const isReady = own && !own.gone && own.game && own.session && own.turn?.session_id === seat.turn.session_id;
  return isReady && own.turn.status !== "lobby" && seat.turn.actions.length === 0 ? own : seat;
}

/** @param {Seat} host */
function takeSeat(host) {
  const typed = { name: "" };
  const sitDown = async () => {
    const { token } = await host.call("POST", "/players", typed);
    keepOwnSeat(host.token, token);
    amendPlace({ plays: token });
  };
  return openDialog(t("host.play"), (close) =>
    form(
      ".stack",
      () => host.alone("play", () => sitDown().then(close)),
      h("p", t("host.play.hint")),
      field(t("join.name"), h("input", { ...bound(typed, "name"), ...NAME_BOX, pattern: ".*\\S.*", autofocus: true })),
      h("button.primary", t("join.play")),
    ),
  );
}

/** @param {Seat} host */
export function playTooButton(host) {
  const disabled = host.turn.view.players.length >= host.game.max_players;
  return (!own || own.gone) && h("button", { disabled, onclick: () => takeSeat(host) }, icon("plus"), t("host.play"));
}
