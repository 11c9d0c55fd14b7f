// Chooses the screen, and moves the focus when it changes.

import { mount, redraw, render } from "./dom.js";
import { gamesWithTables, loadTables, scoresKey } from "./games/index.js";
import { announce, closeDialogs, overlays, showFault } from "./overlays.js";
import { place, watchPlace } from "./places.js";
import { homeScreen } from "./screens/home.js";
import { setupScreen } from "./screens/setup.js";
import { tableScreen } from "./screens/table.js";
import { Seat } from "./seat.js";
import { language, speak, speakOf } from "./text.js";

const root = document.getElementById("app");
let seat = null;
let shownHeading = null;

function arrive() {
  if (place.token !== seat?.token) {
    closeDialogs();
    seat?.close();
    seat = place.token ? new Seat(place.token, scoresKey) : null;
  }
  redraw();
}

function draw() {
  if (!speak(place.lang, seat?.session?.language) || !gamesWithTables()) return;
  seat?.speak(language);
  speakOf(seat?.turn?.game);
  if (seat && (seat.gone || !seat.turn)) closeDialogs();
  const screen = seat ? tableScreen(seat) : place.screen === "setup" ? setupScreen() : homeScreen();
  render(root, [screen, overlays()]);
  const heading = root.querySelector("h1");
  document.title = `${heading.textContent} · Parlour`;
  if (heading !== shownHeading) introduce(heading);
  shownHeading = heading;
}

/** Keyboards and screen readers start each screen at its top. Whoever is busy with a control is only told. */
function introduce(heading) {
  const busyElsewhere = document.activeElement !== document.body;
  const target = busyElsewhere ? null : (root.querySelector("[data-focus]") ?? heading);
  if (target !== heading) announce(heading.textContent);
  if (window === top || document.hasFocus()) target?.focus({ preventScroll: true });
  scrollTo(0, 0);
}

mount(draw, showFault);
watchPlace(arrive);
loadTables().then(redraw);
