// The referee's dialogs: change a line's mark, split the line, or add an object that the judge did not see.

import { countdown } from "../../js/countdown.js";
import { h } from "../../js/dom.js";
import { icon } from "../../js/icons.js";
import { openDialog } from "../../js/overlays.js";
import { t } from "../../js/text.js";
import { checkbox, field, form, select } from "../../js/widgets.js";

/** @import { Seat } from "../../js/seat.js" */
/** @typedef {{id: string, name: string, traits: string[]}} TableObject */
/** @typedef {{id: string, text: string, object_id: string | null, traits: string[]}} Entry */
/** @typedef {{object_id: string | null, traits: string[]}} Mark */

const EXTEND_AT_MS = 8000;

/** @param {{name: string, traits: string[]}} object */
export const described = ({ name, traits }) => [name, ...traits].join(", ");

/**
 * The controls of a mark, which they change in place.
 * @param {Mark} mark
 * @param {TableObject[]} objects
 * @param {string} label
 */
function markFields(mark, objects, label, required = false) {
  const traits = objects.find((each) => each.id === mark.object_id)?.traits ?? [];
  const oninput = (event) => Object.assign(mark, { object_id: event.target.value || null, traits: [] });
  const choices = [["", required ? "" : t("amend.nothing")], ...objects.map((each) => [each.id, described(each)])];
  const toggle = (/** @type {string} */ trait) =>
    checkbox(trait, mark.traits.includes(trait), (on) => {
      mark.traits = traits.filter((each) => (each === trait ? on : mark.traits.includes(each)));
    });
  return [
    field(label, select({ value: mark.object_id ?? "", oninput, required }, choices)),
    traits.length > 0 && h("fieldset.row", h("legend", t("amend.traits")), traits.map(toggle)),
  ];
}

/**
 * A dialog whose work is not lost to the clock: it extends the review, or else saves at the last moment.
 * @param {Seat} seat
 * @param {string} title
 * @param {() => unknown} fields
 * @param {() => object[]} actions What saving would send.
 */
function openAmendment(seat, title, fields, actions) {
  const { step } = seat.turn;
  let saving = false;
  return openDialog(title, (close) => {
    // It lists the bowl, so it must not outlast the review.
    if (seat.turn.step !== step || !seat.can("ready")) return close();
    const save = async () => {
      if (saving) return;
      saving = true;
      try {
        for (const action of actions()) await seat.submit(action, { step });
        close();
      } finally {
        saving = false;
      }
    };
    if (seat.can("extend")) seat.typing.beforeDeadline(EXTEND_AT_MS, () => seat.move("extend"));
    else seat.typing.atLastMoment(save);
    const foot = h("div.row", h("button.primary.grow", t("save")), countdown(seat));
    return form(".stack", save, fields(), foot);
  }).finally(() => seat.typing.cancel());
}

/**
 * Where a line can be cut, in code points: before each word but the first.
 * @param {string} text
 */
function cuts(text) {
  const starts = [...text.matchAll(/[\p{L}\p{N}\p{So}][\p{L}\p{M}\p{N}]*/gu)].slice(1);
  return starts.map(({ index }) => [...text.slice(0, index)].length);
}

/**
 * @param {Seat} seat
 * @param {Entry} entry
 * @param {TableObject[]} objects
 */
export function amend(seat, entry, objects) {
  /** @type {Mark[]} */
  const [first, second] = [{ object_id: entry.object_id, traits: entry.traits }, { object_id: null, traits: [] }];
  const points = [...entry.text];
  const halves = (/** @type {number} */ cut) => [points.slice(0, cut), points.slice(cut)].map((part) => part.join("").trim());
  const places = seat.can("split_entry") ? cuts(entry.text) : [];
  let at = 0;
  const splitter = () =>
    field(
      t("amend.split"),
      select({ value: String(at), oninput: (event) => (at = Number(event.target.value)) }, [
        [0, t("amend.whole")],
        ...places.map((cut) => [cut, halves(cut).join(" | ")]),
      ]),
    );
  const fields = () => [
    h("blockquote", entry.text || t("review.added")),
    places.length > 0 && splitter(),
    markFields(first, objects, at ? t("amend.part", { text: halves(at)[0] }) : t("amend.object")),
    at > 0 && markFields(second, objects, t("amend.part", { text: halves(at)[1] })),
  ];
  const actions = () => [
    { type: "amend", entry_id: entry.id, ...first },
    ...(at ? [{ type: "split_entry", entry_id: entry.id, at, ...second }] : []),
  ];
  return openAmendment(seat, t("amend.title"), fields, actions);
}

/**
 * @param {Seat} seat
 * @param {{id: string, player_id: string, entries: Entry[]}} note
 * @param {TableObject[]} objects
 */
export function addObjectButton(seat, note, objects) {
  const unseen = objects.filter(({ id }) => !note.entries.some((entry) => entry.object_id === id));
  const onclick = () => {
    /** @type {Mark} */
    const mark = { object_id: null, traits: [] };
    const fields = () => markFields(mark, unseen, t("amend.credit", { name: seat.name(note.player_id) }), true);
    const actions = () => (mark.object_id ? [{ type: "add_entry", note_id: note.id, ...mark }] : []);
    return openAmendment(seat, t("amend.add"), fields, actions);
  };
  return seat.can("add_entry") && unseen.length > 0 && h("button.link", { onclick }, icon("plus"), t("amend.add"));
}

/** @param {Seat} seat */
export function extendButton(seat) {
  const onclick = seat.steady("extend", () => seat.move("extend"));
  return seat.can("extend") && h("button.small", { onclick }, t("review.extend"));
}
