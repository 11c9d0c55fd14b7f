import { h } from "./dom.js";

const STROKES = {
  check: "M5 13l4.5 4.5L19 7",
  cross: "M6 6l12 12M18 6L6 18",
  dash: "M6 12h12",
  plus: "M12 5v14M5 12h14",
  pause: "M9 5v14M15 5v14",
  play: "M7 5l12 7-12 7z",
  skip: "M5 6l9 6-9 6zM18 6v12",
  stop: "M6 6h12v12H6z",
  again: "M19 12a7 7 0 1 1-2.2-5.1M18 3v5h-5",
  swap: "M4 8h15M15 4l4 4-4 4M20 16H5M9 12l-4 4 4 4",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  upload: "M12 16V5M7 9l5-5 5 5M5 20h14",
  people: "M9 11a3.5 3.5 0 1 0 0-7 3.5 3.5 0 0 0 0 7M2.5 20a6.5 6 0 0 1 13 0M16 4.5a3.5 3.5 0 0 1 0 6M18.5 15a6 6 0 0 1 3 5",
  bot: "M5 9h14v10H5zM12 9V5M9.5 13v2M14.5 13v2M2 13v2M22 13v2",
  help: "M8.5 9a3.5 3.5 0 1 1 5.5 2.9c-1.2.8-2 1.4-2 3.1M12 19v.1",
  menu: "M4 7h16M4 12h16M4 17h16",
  pencil: "M4 20l1-5L16 4l4 4L9 19zM14 6l4 4",
  crown: "M4 18L3 7l5 4 4-7 4 7 5-4-1 11z",
  hourglass: "M6 4h12M6 20h12M8 4c0 6 8 10 8 16M16 4c0 6-8 10-8 16",
};

/** Decoration, unless it is given a `label`. */
export function icon(name, label) {
  const meaning = label ? { role: "img", "aria-label": label } : { "aria-hidden": true };
  return h("svg.icon", { viewBox: "0 0 24 24", ...meaning }, h("path", { d: STROKES[name] }));
}
