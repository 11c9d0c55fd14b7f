// Before the start: how to join, and who has.

import { address, request } from "../api.js";
import { h, redraw } from "../dom.js";
import { tableRules } from "../games/index.js";
import { addBotButtons } from "../host/people.js";
import { playTooButton } from "../host/playing.js";
import { t } from "../text.js";
import { avatar, dots, warnings } from "../widgets.js";

const ON_LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname);

let invited = {};

/** The QR code that holds the session's invite. Until that has come, or if it fails, one of the code alone. */
function qrCode({ session, path, token }) {
  if (invited.link !== session.join_url) {
    const wanted = (invited = { link: session.join_url });
    request("GET", `${path}/qr.svg`, { token, file: true, again: (failures) => failures < 3 })
      .then(async ({ blob }) => (wanted.picture = `data:image/svg+xml,${encodeURIComponent(await blob.text())}`))
      .then(redraw, () => {});
  }
  return invited.picture ?? address(`/v1/join-codes/${session.code}/qr.svg`);
}

export function invitation(seat) {
  const { code, join_url } = seat.session;
  const page = address("/play");
  const link = { href: page + new URL(join_url).hash, target: "_blank", rel: "noopener" };
  return h(
    "div.invitation",
    h("img.qr", { src: qrCode(seat), alt: t("lobby.qr") }),
    h(
      "div.stack.tight",
      h("p", t("lobby.open")),
      h("a.address", link, page.replace(/^https:\/\/|^http:\/\//, "")),
      h("p", t("lobby.type")),
      h("p.code", { translate: "no" }, code),
    ),
    ON_LOOPBACK && h("p.note", t("lobby.loopback"), " ", h("code", "make run HOST=0.0.0.0")),
  );
}

function seated(seat) {
  const { players } = seat.turn.view;
  const missing = seat.game.min_players - players.length;
  const chip = ({ player_id, name, bot }) =>
    h("li.person", { key: player_id }, avatar(player_id, name, bot), h("bdi", name));
  return h(
    "section.stack",
    h("h2", { "aria-live": seat.isHost ? "polite" : null }, t("players.count", { n: players.length })),
    players.length > 0 && h("ul.chips", { class: { crowd: players.length > 20 } }, players.map(chip)),
    missing > 0 && h("p.hint", t("lobby.missing", { n: missing }), dots()),
    seat.isHost && [playTooButton(seat), addBotButtons(seat)],
  );
}

export function lobby(seat) {
  const { session, turn } = seat;
  const rules = h(
    "section.paper.stack.tight",
    h("h2", t("rules")),
    tableRules(seat),
  );
  if (!seat.isHost) {
    const title = t("lobby.welcome", { name: turn.you.name });
    return { key: "lobby", title, hint: t("lobby.wait"), body: h("div.lobby", rules, seated(seat)) };
  }
  const open = session.joining === "open";
  const sheet = open ? h("div.paper", invitation(seat)) : rules;
  return {
    key: "lobby",
    title: open ? t("lobby.title") : t("lobby.closed"),
    body: h("div.lobby", sheet, h("div.stack", seated(seat), warnings(session))),
  };
}
