// A game's options as a form, made from their JSON Schema, so that a new game needs no code here.

import { h } from "../dom.js";
import { known, plain, t } from "../text.js";
import { bound, checkbox, field, select } from "../widgets.js";

/** The schema's fields as `{name, type, default, ...}`, with references and nullable unions opened. */
export function fieldsOf(schema, root = schema) {
  const opened = (shape) => (shape.$ref ? root.$defs[shape.$ref.split("/").pop()] : shape);
  return Object.entries(schema.properties ?? {}).map(([name, shape]) => {
    const inner = opened(shape.anyOf?.find((each) => each.type !== "null") ?? shape);
    return { ...inner, name, default: shape.default, fields: inner.properties && fieldsOf(inner, root) };
  });
}

export function defaults(fields) {
  return Object.fromEntries(fields.map((each) => [each.name, each.fields ? defaults(each.fields) : each.default]));
}

const isNumber = ({ type }) => type === "integer" || type === "number";

/** What was typed, as the API takes it. An empty box is null. */
export function valuesOf(fields, typed) {
  const value = (each, given) => {
    if (each.fields) return valuesOf(each.fields, given);
    if (given === "" || given == null) return null;
    if (each.type === "array" && typeof given === "string") return given.split(",").filter((part) => part.trim());
    return isNumber(each) ? Number(given) : given;
  };
  return Object.fromEntries(fields.map((each) => [each.name, value(each, typed[each.name])]));
}

export function control(each, typed, group = "option") {
  const { name } = each;
  const label = known(`${group}.${name}`) ?? plain(name);
  if (each.fields) {
    return h(
      "fieldset.options",
      h("legend", label),
      each.fields.map((inner) => control(inner, typed[name], name)),
      name === "timers" && h("p.note", t("option.timers.hint")),
    );
  }
  if (each.type === "boolean") return checkbox(label, Boolean(typed[name]), (on) => (typed[name] = on));
  if (each.enum) {
    const choices = each.enum.map((value) => [value, known(`${group}.${name}.${value}`) ?? plain(String(value))]);
    return field(label, select(bound(typed, name), choices));
  }
  const step = each.type === "integer" ? 1 : "any";
  const limits = isNumber(each) && { type: "number", min: each.minimum, max: each.maximum, step };
  const required = group !== "timers" && each.default != null;
  return field(label, h("input", { ...bound(typed, name), ...limits, required }));
}
