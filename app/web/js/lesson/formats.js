// Times and grades, as a lesson's screens show them and ask for them.

import { language } from "../text.js";

/** @param {string} timestamp */
export function when(timestamp) {
  return new Date(timestamp).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });
}

/** @param {number | null} percent */
export function percentText(percent) {
  return percent === null ? "–" : (percent / 100).toLocaleString(language, { style: "percent", maximumFractionDigits: 1 });
}

/**
 * The value of a `datetime-local` box: the device's local time, to the minute.
 * @param {string | null} timestamp
 */
export function toLocalInput(timestamp) {
  if (!timestamp) return "";
  const time = new Date(timestamp);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/** @param {string} typed */
export function fromLocalInput(typed) {
  return typed ? new Date(typed).toISOString() : null;
}
