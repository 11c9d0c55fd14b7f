// Pupils' own links. The server shows each once, so they are kept beside the host's token, to be printed later.

import { h, redraw, render } from "../dom.js";
import { linkOf, qrCodeOf, showSecretLink } from "../host/link.js";
import { keepSeats, keptSeats } from "../host/memory.js";
import { icon } from "../icons.js";
import { confirmed, openDialog } from "../overlays.js";
import { gameTitle, t } from "../text.js";
import { dots } from "../widgets.js";

/** @import { SeatGrant } from "parlour-client" */
/** @import { HostedLesson } from "./hosted.js" */

/**
 * @param {HostedLesson} lesson
 * @param {SeatGrant} seat
 */
export function showNewSeat(lesson, seat) {
  keepSeats(lesson.record.id, [seat]);
  const { name, token } = seat;
  return showSecretLink(t("link.title", { name }), t("link.secret", { name }), linkOf(token), token);
}

/** The page's policy allows no frame or second document, so the cards stand in this one, for the printer alone. */
async function printCards(title, cards) {
  document.querySelector(".print-only")?.remove(); // where printing was refused, no `afterprint` came
  const sheet = document.body.appendChild(Object.assign(document.createElement("div"), { className: "print-only" }));
  const card = ({ name, link, picture }) =>
    h("section", h("img", { src: picture, alt: "" }), h("div", h("p", title), h("h2", name), h("small", link)));
  render(sheet, cards.map(card));
  addEventListener("afterprint", () => sheet.remove(), { once: true });
  await Promise.all([...sheet.querySelectorAll("img")].map((image) => image.decode()));
  print();
}

async function withQrCode(card) {
  return { ...card, picture: await qrCodeOf(card.token, (failures) => failures < 8) };
}

/** @param {HostedLesson} lesson */
export function openLinks(lesson) {
  const { id, title } = lesson.record;
  let busy = false;
  const alone = (work) => async () => {
    if (busy) return;
    busy = true;
    await work().finally(() => (busy = false));
  };
  return openDialog(t("links"), () => {
    const tokens = keptSeats(id);
    const missing = lesson.pupils.filter((pupil) => !tokens[pupil.player_id]);
    const cards = lesson.pupils
      .filter((pupil) => tokens[pupil.player_id])
      .map(({ name, player_id }) => ({ name, token: tokens[player_id], link: linkOf(tokens[player_id]) }));
    const make = async () => {
      if (!(await confirmed(t("links.make", { n: missing.length }), t("links.make.sure")))) return;
      for (const pupil of missing) {
        keepSeats(id, [await lesson.api.replaceToken(pupil.player_id)]);
        redraw();
      }
    };
    const printAll = async () => {
      const pictured = [];
      for (const card of cards) {
        const made = await withQrCode(card).catch((error) => {
          if (error.status !== 401) throw error;
          const [player_id] = Object.entries(tokens).find(([, token]) => token === card.token);
          keepSeats(id, [{ player_id, token: null }]); // it was replaced on another device
        });
        if (made) pictured.push(made);
      }
      await printCards(title ?? gameTitle(lesson.game), pictured);
    };
    const list = cards.map(({ name, link }) => `${name}\t${link}`).join("\n");
    return [
      h("p", t("links.hint")),
      cards.length > 0 && [
        h("button.primary", { onclick: alone(printAll) }, icon("download"), t("links.print"), busy && dots()),
        h(
          "details",
          h("summary", t("links.list")),
          h("textarea", { readonly: true, rows: 8, wrap: "off", "aria-label": t("links"), value: list }),
        ),
      ],
      missing.length > 0 && h("button", { onclick: alone(make) }, t("links.make", { n: missing.length })),
    ];
  });
}
