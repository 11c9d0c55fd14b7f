// My games: everything that was hosted in this browser, or by this tab's key, for as long as the server keeps it.

import { request } from "../api.js";
import { attempt, h, redraw } from "../dom.js";
import { emblem } from "../games/index.js";
import { heldKey, withKey } from "../host/key.js";
import { openHostLink } from "../host/link.js";
import { forgetHosted, hostedHere, isSharedComputer, setSharedComputer } from "../host/memory.js";
import { icon } from "../icons.js";
import { when } from "../lesson/formats.js";
import { confirmed } from "../overlays.js";
import { go, place } from "../places.js";
import { gameTitle, plain, t } from "../text.js";
import { bar, checkbox, dots, heading, languagePicker } from "../widgets.js";

const PAGE = 15;
const kindOf = (id) => (id.startsWith("les_") ? "lessons" : "sessions");

/** What the server says of each game. It is read anew at each visit, a page at a time. */
class Listing {
  place = place;
  shown = 0;
  loading = false;
  /** @type {Map<string, any>} By id. */
  records = new Map();
  /** The ids that the key owns. */
  owned = new Set();
  /** The next page of each of the key's lists, or null after its last. */
  #next = { lessons: "", sessions: "" };
  #counts = { lessons: 0, sessions: 0 };

  /** Newest first. An entry has a `token` unless it is known only through the key. */
  get entries() {
    const byId = new Map([...this.owned].map((id) => [id, { id, ...this.records.get(id) }]));
    for (const each of hostedHere()) byId.set(each.id, each);
    return [...byId.values()].sort((a, b) => b.created_at.localeCompare(a.created_at));
  }

  get hasMore() {
    return this.entries.length > this.shown || (Boolean(heldKey()) && Object.values(this.#next).some((each) => each !== null));
  }

  async showMore() {
    this.shown += PAGE;
    await this.fill();
  }

  async fill() {
    this.loading = true;
    try {
      if (heldKey()) await Promise.all([this.#readOwned("lessons"), this.#readOwned("sessions")]);
      for (let unread; (unread = this.entries.slice(0, this.shown).find(({ id }) => !this.records.has(id))); ) {
        await this.#readHosted(unread);
        redraw();
      }
    } finally {
      this.loading = false;
    }
  }

  /** Each list is read as far as could be shown, so that the two interleave rightly. */
  async #readOwned(kind) {
    while (this.#next[kind] !== null && this.#counts[kind] < this.shown) {
      const query = new URLSearchParams({ order: "newest", limit: String(2 * PAGE), after: this.#next[kind] });
      const page = await withKey("GET", `/v1/${kind}?${query}`);
      for (const record of page.items.filter((each) => !each.lesson_id)) {
        this.records.set(record.id, record);
        this.owned.add(record.id);
        this.#counts[kind]++;
      }
      this.#next[kind] = page.next;
    }
  }

  async #readHosted({ id, token }) {
    try {
      this.records.set(id, await request("GET", `/v1/${kindOf(id)}/${id}`, { token }));
    } catch (error) {
      if (["unauthenticated", "not_found"].includes(error.code)) return forgetHosted(id);
      if (error.retryable) throw error;
      this.records.set(id, null); // the server cannot read it now, and that must hide no other
    }
  }
}

/** @type {Listing | null} */
let listing = null;

function statusOf({ status, closes_at }) {
  return closes_at && status === "playing" ? t("lesson.closes", { when: when(closes_at) }) : t(`games.status.${status}`);
}

function entry({ id, game, created_at, token }) {
  const record = listing.records.get(id);
  const isLesson = kindOf(id) === "lessons";
  const gameName = gameTitle({ id: game, title: plain(game) });
  const name = record?.title ?? gameName;
  const label = (verb) => `${verb}: ${name}, ${when(created_at)}`;
  const open = () => go({ ...(token ? { token } : { byKey: true }), ...(isLesson ? { lesson: id } : { table: id }) });
  const forget = async () => (await confirmed(t("home.forget"), t("games.forget.sure"))) && forgetHosted(id);
  const people = record?.players.filter((each) => !each.left && each.session_id !== null).length;
  const facts = [isLesson && t("lesson"), record?.title && gameName, when(created_at), record && t("players.count", { n: people })];
  return h(
    "li.paper.hosted",
    { key: id },
    emblem(game),
    h("div.grow", h("h2", { dir: "auto" }, name), h("p.note", facts.filter(Boolean).join(" · ")), record && h("p", statusOf(record))),
    h(
      "div.row",
      h("button.primary", { onclick: open, "aria-label": label(t("lesson.open")) }, t("lesson.open")),
      token && [
        h("button", { onclick: () => openHostLink({ id, game, created_at }, token), "aria-label": label(t("games.link")) }, t("games.link")),
        h("button.bare", { onclick: forget, "aria-label": label(t("home.forget")) }, icon("cross")),
      ],
    ),
  );
}

/** The warning that stands wherever a host's token is about to be kept. */
export function sharedComputerChoice() {
  const shared = isSharedComputer();
  return h(
    "div.stack.tight",
    checkbox(t("games.shared"), shared, setSharedComputer),
    h("p.note", shared ? t("games.shared.on") : t("games.shared.off")),
  );
}

export function myGamesScreen() {
  if (listing?.place !== place) {
    listing = new Listing();
    void attempt(() => listing.showMore());
  }
  const entries = listing.entries.slice(0, listing.shown);
  const useKey = async () => {
    await withKey("GET", "/v1/lessons?limit=1");
    await listing.fill();
  };
  return [
    bar("Parlour", h("button", { onclick: () => go() }, t("back")), languagePicker()),
    h(
      "main.setup.my-games",
      { "data-view": "my-games" },
      h(
        "div.row.spread",
        heading(t("games.title")),
        h("button", { onclick: () => go({ screen: "setup" }) }, icon("plus"), t("setup.title")),
      ),
      h("div.panel", sharedComputerChoice()),
      entries.length > 0 ? h("ul.stack.tight", entries.map(entry)) : !listing.loading && h("p.hint", t("games.none")),
      listing.loading ? dots() : listing.hasMore && h("button", { onclick: () => listing.showMore() }, t("games.more")),
      !heldKey() && h("button.link", { onclick: useKey }, t("games.by_key")),
    ),
  ];
}
