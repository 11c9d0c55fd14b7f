import { h } from "../../js/dom.js";

export function coveredBowl() {
  return h(
    "svg.covered-bowl",
    { viewBox: "0 0 200 130", "aria-hidden": true },
    h("ellipse", { cx: 100, cy: 121, rx: 62, ry: 7, fill: "#0003" }),
    h(
      "g",
      { stroke: "#2b2633", "stroke-width": 2.5, "stroke-linejoin": "round", "stroke-linecap": "round" },
      h("path", { d: "M24 50c2 36 22 56 50 63v7h52v-7c28-7 48-27 50-63z", fill: "#fffaf0" }),
      h("path", { d: "M44 92q56 24 112 0", fill: "none", stroke: "#2f6bb3", "stroke-width": 5 }),
      h("path", { d: "M22 42Q100-8 178 42l12 34q-22 2-40-10-22 22-50 28-28-6-50-28-18 12-40 10z", fill: "#d2513f" }),
      h("path", {
        d: "M34 49q66-40 132 0M57 59q20 20 43 26 23-6 43-26",
        fill: "none",
        stroke: "#fffaf0",
        "stroke-dasharray": "1 8",
        "stroke-width": 3.5,
      }),
    ),
  );
}
