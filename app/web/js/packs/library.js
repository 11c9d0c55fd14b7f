// The dialog of earlier packs: use one again, edit it or delete it.

import { attempt, h } from "../dom.js";
import { heldKey } from "../host/key.js";
import { icon } from "../icons.js";
import { when } from "../lesson/formats.js";
import { confirmed, openDialog } from "../overlays.js";
import { languageNames, t } from "../text.js";
import { openEditor } from "./editor.js";
import { deletePack, packsHere, packsOfKey } from "./shelf.js";

/** @import { Shelved } from "./shelf.js" */

/**
 * @param {string} kind
 * @returns {Promise<Shelved | undefined>} The pack that was chosen.
 */
export function choosePack(kind) {
  /** @type {Shelved[]} */
  let ofKey = [];
  const readKeysPacks = async () => (ofKey = await packsOfKey());
  if (heldKey()) attempt(readKeysPacks);

  const remove = async ({ id, title }) => {
    if (!(await confirmed(t("packs.delete"), t("packs.delete.sure", { title })))) return;
    await deletePack(id);
    ofKey = ofKey.filter((each) => each.id !== id);
  };
  const edit = async (pack) => (await openEditor(pack)) && heldKey() && readKeysPacks();

  /** @param {Shelved} pack */
  const line = (pack, close) => {
    const { id, title, size, language, created_at } = pack;
    const facts = [t(`packs.size.${kind}`, { n: size }), languageNames()[language] ?? language, when(created_at)];
    const tool = (sign, label, onclick) => h("button.bare", { "aria-label": `${label}: ${title}`, onclick }, icon(sign));
    return h(
      "li",
      { key: id },
      h("button.grow", { onclick: () => close(pack) }, h("bdi", title), h("small", facts.join(" · "))),
      kind === "questions" && tool("pencil", t("packs.edit"), () => edit(pack)),
      tool("cross", t("packs.delete"), () => remove(pack)),
    );
  };

  return openDialog(t("packs.earlier"), (close) => {
    const all = new Map([...packsHere(), ...ofKey].map((each) => [each.id, each]));
    const packs = [...all.values()].filter((each) => each.kind === kind);
    packs.sort((a, b) => b.created_at.localeCompare(a.created_at));
    return [
      packs.length > 0 ? h("ul.shelf", packs.map((pack) => line(pack, close))) : h("p", t("packs.none")),
      h("p.note", heldKey() ? t("packs.where.key") : t("packs.where")),
      !heldKey() && h("button.link", { onclick: readKeysPacks }, t("packs.of_key")),
    ];
  });
}
