// The memory game's objects: a picture, with its name and traits in print.

import { address } from "../../js/api.js";
import { h } from "../../js/dom.js";

// A pack's picture may be on another host, which the page's policy blocks. Then the name stands alone.
const missing = new Set();

/** Without its caption, a picture's name and traits are there for screen readers alone. */
export function face({ name, traits, image }, captioned = true) {
  const pictured = image && !missing.has(image);
  const picture = pictured
    ? h("img", { src: address(image), alt: "", draggable: "false", onerror: () => missing.add(image) })
    : h("span.no-picture", { "aria-hidden": true }, [...name][0].toUpperCase());
  const caption = [h("strong", name), " ", h("small", traits.join(", "))];
  return [picture, captioned || !pictured ? caption : h("span.unseen", caption)];
}

export function tile(object, captioned) {
  return h("li", { key: object.id }, h("div.object", face(object, captioned)));
}

export function tileButton(object, props, captioned) {
  return h("li", { key: object.id }, h("button.object", props, face(object, captioned)));
}

export function grid(seat, items, { small = false } = {}) {
  const sizes = { small, many: items.length > 12, heap: items.length > 24 };
  return h("ul.objects", { class: sizes, lang: seat.session.language }, items);
}
