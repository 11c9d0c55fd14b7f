// The memory game's objects: a picture, with its name and traits in print.

import { address } from "../../js/api.js";
import { h } from "../../js/dom.js";

// A pack's picture may be on another host, which the page's policy blocks. Then the name stands alone.
const missing = new Set();

export function face({ name, traits, image }) {
  const picture =
    image && !missing.has(image)
      ? h("img", { src: address(image), alt: "", draggable: "false", onerror: () => missing.add(image) })
      : h("span.no-picture", { "aria-hidden": true }, [...name][0].toUpperCase());
  return [picture, h("strong", name), " ", h("small", traits.join(", "))];
}

export function tile(object) {
  return h("li", { key: object.id }, h("div.object", face(object)));
}

export function tileButton(object, props) {
  return h("li", { key: object.id }, h("button.object", props, face(object)));
}

export function grid(seat, items, { small = false } = {}) {
  const sizes = { small, many: items.length > 12, heap: items.length > 24 };
  return h("ul.objects", { class: sizes, lang: seat.session.language }, items);
}
