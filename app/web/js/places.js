// Where this tab is: `{token}`, `{screen: "setup"}` or `{code, invite}`, with `lang` once one is chosen. It is kept
// in the tab's history entry, which survives a refresh, is never shared with another tab, and works in a frame that may
// use no storage. A host may also have `lesson` and `table`, which are ids, and `byKey` in place of a token. One who
// plays too has that seat's token in `plays`.

const RECENT_MS = 12 * 3600 * 1000;

function guarded(area) {
  return {
    get(key) {
      try {
        return JSON.parse(window[area].getItem(`parlour.${key}`));
      } catch {
        return null;
      }
    },
    set(key, value) {
      try {
        window[area].setItem(`parlour.${key}`, JSON.stringify(value));
      } catch {
        // Blocked or full. Storage is only a convenience here.
      }
    },
  };
}

export const tabStorage = guarded("sessionStorage");
/** The same, as the SDK takes it. */
export const moveStorage = {
  getItem: tabStorage.get,
  setItem: tabStorage.set,
  removeItem: (key) => tabStorage.set(key, null),
};
export const deviceStorage = guarded("localStorage");
let arrive;

export let place = {};

function settle(next, method) {
  place = next;
  history[method](place, "", location.pathname); // which takes a token out of the address bar
  tabStorage.set("place", place);
  arrive();
}

function readAddress() {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const query = new URLSearchParams(location.search);
  const [token, code] = [fragment.get("token"), fragment.get("code") ?? query.get("code")];
  const kept = history.state ?? tabStorage.get("place") ?? {};
  const lang = fragment.get("lang") ?? query.get("lang") ?? kept.lang;
  const table = fragment.get("session") ?? undefined;
  settle({ ...(token ? { token, table } : code ? { code, invite: fragment.get("invite") } : kept), lang }, "replaceState");
}

export function watchPlace(listener) {
  arrive = listener;
  addEventListener("popstate", readAddress);
  readAddress();
}

export function go(next = {}) {
  settle({ lang: place.lang, ...next }, "pushState");
}

export function amendPlace(changes) {
  settle({ ...place, ...changes }, "replaceState");
}

export function chooseLanguage(lang) {
  amendPlace({ lang });
}

/** A pupil's seat in a lesson may be wanted until their homework closes. */
export function keepSeatUntil(token, until) {
  deviceStorage.set("seats", recentSeats().map((seat) => (seat.token === token ? { ...seat, until } : seat)));
}

/** Seats that were made on this device, so that closing a tab loses none. A seat from a link has its link. */
export function recentSeats() {
  return (deviceStorage.get("seats") ?? []).filter((seat) => Date.now() - Math.max(seat.at, seat.until ?? 0) < RECENT_MS);
}

export function rememberSeat(seat) {
  deviceStorage.set("seats", [{ ...seat, at: Date.now() }, ...recentSeats()].slice(0, 4));
}

export function forgetSeat(token) {
  deviceStorage.set("seats", recentSeats().filter((seat) => seat.token !== token));
}
