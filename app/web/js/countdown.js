// The time left, by the server's clock. It draws itself, so that a tick does not draw the whole page.

import { h, render } from "./dom.js";
import { announce } from "./overlays.js";
import { t } from "./text.js";

const URGENT_SECONDS = 10;

class Countdown extends HTMLElement {
  start(seat) {
    const deadline = Date.parse(seat.turn.deadline);
    const left = () => Math.max(deadline - seat.now(), 0) / 1000;
    const whole = Math.max(seat.session.options.timers?.[seat.turn.phase] ?? 0, left(), 1);
    let warned = left() <= URGENT_SECONDS;
    let shown = null;
    const tick = () => {
      const seconds = Math.ceil(left());
      if (seconds === shown) return;
      shown = seconds;
      if (!warned && seconds <= URGENT_SECONDS && seat.turn?.actions.length) {
        warned = true;
        announce(t("seconds_left", { n: seconds }));
      }
      this.toggleAttribute("data-urgent", seconds <= Math.min(URGENT_SECONDS, whole / 3));
      this.toggleAttribute("data-minutes", seconds >= 100);
      const circle = { cx: 20, cy: 20, r: 18, pathLength: 1 };
      const ring = [h("circle", circle), h("circle.left", { ...circle, "stroke-dashoffset": 1 - left() / whole })];
      render(this, [h("svg", { viewBox: "0 0 40 40", "aria-hidden": true }, ring), h("span", clockFace(seconds))]);
    };
    tick();
    this.timer = setInterval(tick, 200);
  }

  disconnectedCallback() {
    clearInterval(this.timer);
  }
}

customElements.define("count-down", Countdown);

function clockFace(seconds) {
  if (seconds < 100) return seconds;
  if (seconds >= 6000) return `${Math.round(seconds / 3600)} h`;
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

export function countdown(seat) {
  const { deadline } = seat.turn;
  const mounted = (element) => element.start(seat);
  return deadline && h("count-down", { key: deadline, role: "timer", "aria-label": t("time_left"), mounted });
}
