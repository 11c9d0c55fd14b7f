// A game or a view that this client has never met: the view as a list, and a form for each open action.

import { h } from "../dom.js";
import { control, defaults, fieldsOf, valuesOf } from "../host/options.js";
import { icon } from "../icons.js";
import { peopleAtTable } from "../screens/scores.js";
import { figure, plain, t } from "../text.js";
import { form } from "../widgets.js";

function outline(value) {
  if (value === null) return "–";
  if (Array.isArray(value)) return h("ul", value.map((item) => h("li", outline(item))));
  if (typeof value !== "object") return figure(value);
  return h("dl", Object.entries(value).map(([name, inner]) => [h("dt", plain(name)), h("dd", outline(inner))]));
}

function actionForm(seat, type) {
  const root = seat.game.actions_schema;
  const schema = [root, ...Object.values(root.$defs ?? {})].find((each) => each.properties?.type?.const === type);
  const fields = fieldsOf(schema ?? {}, root).filter(({ name }) => name !== "type");
  const typed = (seat.local[type] ??= defaults(fields));
  const submit = () => {
    const values = valuesOf(fields, typed);
    for (const { name } of fields.filter((each) => each.type === "array")) {
      values[name] = String(values[name] ?? "").split(",").map((item) => item.trim());
    }
    return seat.move(type, values);
  };
  const controls = fields.map((each) => control(each, typed, "action"));
  return form(".paper.stack.narrow", submit, controls, h("button.primary", plain(type)));
}

export function genericScene({ kind, ...facts }, seat) {
  return {
    title: plain(kind),
    hint: t("generic.hint"),
    body: [
      Object.keys(facts).length > 0 && h("div.paper.outline.narrow", outline(facts)),
      seat.turn.actions.map((type) => actionForm(seat, type)),
    ],
  };
}

export default { views: {}, side: peopleAtTable, scoresKey: () => "", emblem: () => icon("people") };
