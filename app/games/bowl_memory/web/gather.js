// Players bring objects of their own.

import { h } from "../../js/dom.js";
import { icon } from "../../js/icons.js";
import { Mistake } from "../../js/overlays.js";
import { t } from "../../js/text.js";
import { UNAIDED, bound, dock, field, form, readyButton } from "../../js/widgets.js";
import { face, grid, tile } from "./objects.js";

/** @import { Seat } from "../../js/seat.js" */

const LIMITS = { traits: { count: 6, length: 60 }, aliases: { count: 12, length: 200 } };

/**
 * The items of a box, each once.
 * @param {"traits" | "aliases"} box
 * @param {string} [typed]
 */
function listIn(box, typed = "") {
  const items = typed.split(/[,;]/).map((item) => item.trim().replaceAll(/\s+/g, " "));
  const kept = items.filter((item, at) => item && at === items.findIndex((each) => each.toLowerCase() === item.toLowerCase()));
  const { count, length } = LIMITS[box];
  if (kept.length > count) throw new Mistake(t(`gather.${box}.too_many`, { n: count }));
  if (kept.some((item) => [...item].length > length)) throw new Mistake(t("gather.too_long", { n: length }));
  return kept;
}

/** @param {Seat} seat */
function objectForm(seat) {
  const { local } = seat;
  const bring = async () => {
    const object = { name: local.name, traits: listIn("traits", local.traits), aliases: listIn("aliases", local.aliases) };
    if (!(await seat.move("bring", { objects: [object] }))) return;
    local.name = local.traits = local.aliases = "";
    document.getElementsByName("name")[0]?.focus();
  };
  seat.typing.sendInTime(local.name, bring);
  const name = { ...bound(local, "name"), ...UNAIDED, required: true, maxlength: 200, pattern: ".*\\S.*" };
  return form(
    ".paper.stack.narrow",
    bring,
    field(t("gather.name"), h("input", { ...name, "data-focus": true })),
    field(t("gather.traits"), h("input", { ...bound(local, "traits"), ...UNAIDED })),
    field(t("gather.aliases"), h("input", { ...bound(local, "aliases"), ...UNAIDED })),
    h("button.primary", icon("plus"), t("gather.bring")),
  );
}

/**
 * @param {{table: {id: string, name: string, traits: string[], image: string | null}[], needed: number, own_ids: string[]}} view
 * @param {Seat} seat
 */
export function gather({ table, needed, own_ids }, seat) {
  const mine = seat.can("take_back") ? table.filter(({ id }) => own_ids.includes(id)) : [];
  const takeable = (/** @type {(typeof table)[number]} */ object) => {
    const onclick = seat.steady("take_back", () => seat.move("take_back", { object_id: object.id }, object.id));
    const button = h("button.small", { onclick, "aria-label": `${t("gather.take_back")}: ${object.name}` }, t("gather.take_back"));
    return h("li.brought", { key: object.id }, h("div.object", face(object)), button);
  };
  const others = table.filter((object) => !mine.includes(object)).map((object) => tile(object));
  const waiting = seat.turn.you.role === "player" && t("wait.others");
  return {
    title: t("gather.title"),
    hint: seat.can("bring") ? t("gather.needed", { n: needed }) : seat.can("ready") ? t("gather.check") : waiting,
    body: [
      seat.can("bring") && objectForm(seat),
      grid(seat, [...mine.map(takeable), ...others], { small: true }),
      dock(readyButton(seat, t("gather.done"))),
    ],
  };
}
