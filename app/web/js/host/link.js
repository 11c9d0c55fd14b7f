// Links that are as secret as their tokens. They are folded away until asked for, since the screen may be projected.

import { address, request } from "../api.js";
import { h } from "../dom.js";
import { icon } from "../icons.js";
import { openDialog } from "../overlays.js";
import { place } from "../places.js";
import { t } from "../text.js";
import { checkbox, field } from "../widgets.js";
import { forgetHosted, isRemembered, rememberHosted } from "./memory.js";

/** @param {string} token */
export const linkOf = (token) => address(`/play#token=${token}`);

/**
 * The QR code of a seat's link, as an address that `<img>` can load without the token.
 * @param {string} token
 * @param {(failures: number) => boolean} [again]
 */
export async function qrCodeOf(token, again) {
  const { blob } = await request("GET", "/v1/me/qr.svg", { token, file: true, again });
  return `data:image/svg+xml,${encodeURIComponent(await blob.text())}`;
}

/**
 * @param {string} title
 * @param {string} caution
 * @param {string} link
 * @param {string | null} token For a QR code of its seat.
 * @param {() => unknown} [more] Draws what stands below.
 */
export function showSecretLink(title, caution, link, token, more = () => null) {
  let qr = null;
  let copied = false;
  const loadQr = async () => (qr = await qrCodeOf(token));
  const copy = (event) => {
    event.currentTarget.parentElement.querySelector("input").select();
    copied = document.execCommand("copy"); // `navigator.clipboard` is missing over plain HTTP
  };
  return openDialog(title, () => [
    h("p", caution),
    h(
      "details",
      { ontoggle: () => token && (qr ?? loadQr()) },
      h("summary", token ? t("link.show") : t("games.link.show")),
      qr && h("img.qr", { src: qr, alt: title }),
      h(
        "div.row.bottom",
        field(t("link"), h("input", { readonly: true, value: link })),
        h("button", { onclick: copy }, copied && icon("check"), t("link.copy")),
      ),
    ),
    more(),
  ]);
}

/**
 * The host's link to a lesson, or to one session of those that its token hosts.
 * @param {{id: string, game: string, created_at: string}} record
 * @param {string} token
 */
export function openHostLink(record, token) {
  if (place.byKey) return openDialog(t("games.link"), () => h("p", t("games.link.by_key")));
  const link = linkOf(token) + (record.id.startsWith("les_") ? "" : `&session=${record.id}`);
  const keep = (on) => (on ? rememberHosted(record, token) : forgetHosted(record.id));
  const listed = () => checkbox(t("games.keep"), isRemembered(record.id), keep);
  return showSecretLink(t("games.link"), t("games.link.secret"), link, null, listed);
}

/** A pupil's own link, to carry on with their homework elsewhere. */
export function showOwnLink({ token, turn }) {
  return showSecretLink(t("me.link"), t("link.secret", { name: turn.you.name }), linkOf(token), token);
}
