// Chooses the screen, and moves the focus when it changes.

import { mount, redraw, render } from "./dom.js";
import { gamesWithTables, loadTables, scoresKey } from "./games/index.js";
import { heldKey } from "./host/key.js";
import { followOwnSeat } from "./host/playing.js";
import { HostedLesson } from "./lesson/hosted.js";
import { lessonScreen } from "./lesson/screen.js";
import { announce, closeDialogs, overlays, showFault } from "./overlays.js";
import { amendPlace, place, watchPlace } from "./places.js";
import { homeScreen } from "./screens/home.js";
import { myGamesScreen } from "./screens/my-games.js";
import { setupScreen } from "./screens/setup.js";
import { tableScreen } from "./screens/table.js";
import { Seat } from "./seat.js";
import { language, speak, speakOf } from "./text.js";
import { translateComplaints } from "./validity.js";

const root = document.getElementById("app");
let seat = null;
let lesson = null;
let followed = null;
let shownHeading = null;

function arrive() {
  const token = place.byKey ? heldKey() : place.token;
  const wanted = [token, place.table ?? place.lesson].join();
  if (wanted !== followed) {
    followed = wanted;
    closeDialogs();
    (seat ?? lesson)?.close();
    lesson = token && place.lesson && !place.table ? new HostedLesson(token, place.lesson) : null;
    seat = token && !lesson ? new Seat(token, scoresKey, place.table) : null;
  }
  followOwnSeat();
  redraw();
}

function currentScreen() {
  if (seat) return tableScreen(seat);
  if (lesson) return lessonScreen(lesson);
  if (place.screen === "games" || place.byKey) return myGamesScreen();
  return place.screen === "setup" ? setupScreen() : homeScreen();
}

function draw() {
  // A link holds only a token, so it is the session that tells a lesson's host from a table's.
  if (seat?.session?.lesson_id && seat.turn && seat.isHost && !place.table) return amendPlace({ lesson: seat.session.lesson_id });
  if (!speak(place.lang, (seat?.session ?? lesson?.record)?.language) || !gamesWithTables()) return;
  (seat ?? lesson)?.speak(language);
  speakOf(seat?.turn?.game ?? lesson?.record?.game);
  if (lesson?.gone || (seat && (seat.gone || !seat.turn))) closeDialogs();
  render(root, [currentScreen(), overlays()]);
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
translateComplaints();
watchPlace(arrive);
loadTables().then(redraw);
