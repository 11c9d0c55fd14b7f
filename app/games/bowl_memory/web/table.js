import { h } from "../../js/dom.js";
import { icon } from "../../js/icons.js";
import { confirmed } from "../../js/overlays.js";
import { peopleAtTable } from "../../js/screens/scores.js";
import { t } from "../../js/text.js";
import { UNAIDED, bound, dock, field, form, readyButton } from "../../js/widgets.js";
import { finalReview, review } from "./bowl-review.js";
import { coveredBowl } from "./covered-bowl.js";
import { Draft } from "./drafts.js";
import { gather } from "./gather.js";
import { face, grid, tile, tileButton } from "./objects.js";

const covered = () => h("div.still-life", coveredBowl());
const captioned = (seat) => seat.session.options.captions;

/** "Round 1 · Ana's bowl". */
function whose({ round, owner }, seat) {
  const bowl = owner === seat.me ? t("bowl.yours") : t("bowl.of", { name: seat.name(owner) });
  return `${t("round", { n: round })} · ${bowl}`;
}

function waitHint(view, seat) {
  if (seat.turn.you.role !== "player") return null;
  return view.owner === seat.me ? t("bowl.rest") : t("wait.others");
}

function pick({ table, bowl, needed }, seat) {
  // An object keeps its place when others go, so that nothing moves under a finger.
  const places = (seat.local.places ??= [...bowl, ...table]);
  const grabbing = (seat.local.grabbing ??= new Set());
  const [free, own] = [table, bowl].map((objects) => new Set(objects.map((each) => each.id)));
  const take = async (ids) => {
    for (const id of ids) grabbing.add(id);
    try {
      await seat.submit({ type: "take", object_ids: ids });
    } catch (problem) {
      if (problem.code !== "step_closed") throw problem;
    } finally {
      for (const id of ids) grabbing.delete(id);
    }
  };
  const inReach = (id) => free.has(id) && !grabbing.has(id);
  const room = () => needed - [...grabbing].filter((id) => free.has(id)).length;
  const handful = () => {
    const shuffled = [...free].filter(inReach).map((id) => [Math.random(), id]).sort(([a], [b]) => a - b);
    return room() > 0 && take(shuffled.slice(0, room()).map(([, id]) => id));
  };
  const place = (object) => {
    const { id } = object;
    const gone = !free.has(id) && !own.has(id);
    if (gone) return h("li", { key: id, "aria-hidden": true }, h("div.object.taken", face(object, captioned(seat))));
    if (seat.turn.you.role !== "player") return tile(object, captioned(seat));
    const onclick = () => inReach(id) && room() > 0 && take([id]);
    return tileButton(object, { onclick, class: { chosen: !inReach(id) }, "aria-pressed": !inReach(id) }, captioned(seat));
  };
  const count = h("p.counter", { role: "status" }, t("pick.count", { n: bowl.length, of: bowl.length + needed }));
  return {
    title: t("pick.title"),
    hint: seat.can("take") ? t("pick.hint") : waitHint({}, seat),
    body: [
      grid(seat, places.map(place)),
      seat.can("take") && dock(count, h("button.primary", { onclick: handful }, t("pick.handful"))),
    ],
  };
}

function showing(title, hint) {
  return (view, seat) => ({
    key: view.owner,
    eyebrow: whose(view, seat),
    title: t(title),
    hint: seat.can("ready") || seat.turn.you.role !== "player" ? t(hint) : waitHint(view, seat),
    body: [grid(seat, view.objects.map((object) => tile(object, captioned(seat)))), dock(readyButton(seat, t("show.ready")))],
  });
}

function recall(view, seat) {
  const scene = { key: view.owner, eyebrow: whose(view, seat) };
  if (!seat.can("note")) {
    return { ...scene, key: "covered", title: t("recall.watch"), hint: waitHint(view, seat), body: covered() };
  }
  const draft = (seat.local.draft ??= new Draft(seat, view));
  const note = h("textarea.notepad", {
    ...UNAIDED,
    lang: seat.session.language,
    value: draft.text,
    rows: 8,
    maxlength: 2000,
    placeholder: t("recall.example"),
    "aria-label": t("recall.title"),
    "data-focus": true,
    mounted: () => draft.saveSoon(),
    oninput: (event) => draft.type(event.target.value),
  });
  const seal = async () => {
    if (!draft.text.trim() && !(await confirmed(t("recall.seal"), t("recall.empty"), () => seat.turn?.step === draft.step))) return;
    await seat.move("note", { text: draft.text });
  };
  seat.typing.sendInTime(draft.unsaved);
  const state = draft.saved ? draft.text && [icon("check"), t("recall.saved")] : t("recall.saving");
  return {
    ...scene,
    title: t("recall.title"),
    hint: t("recall.hint", { n: seat.session.options.objects_per_player }),
    body: form(
      ".paper.stack.tight.narrow",
      seal,
      note,
      h("div.row.spread", h("p.note", state), h("button.primary", t("recall.seal"))),
    ),
  };
}

function ownerHide(view, seat) {
  const { local } = seat;
  const choice = (object) => {
    const chosen = local.hidden === object.id;
    const onclick = () => (local.hidden = object.id);
    return tileButton(object, { class: { chosen }, "aria-pressed": chosen, onclick }, captioned(seat));
  };
  const onclick = () => seat.move("hide", { object_id: local.hidden });
  if (local.hidden) seat.typing.atLastMoment(onclick); // or else the timer would hide another, by lot
  return {
    eyebrow: whose(view, seat),
    title: t("hide.title"),
    hint: t("hide.hint"),
    body: [
      grid(seat, view.bowl.map(choice)),
      dock(h("button.primary.big", { disabled: !local.hidden, onclick }, t("hide.confirm"))),
    ],
  };
}

function guess(view, seat) {
  const input = { ...bound(seat.local, "text"), ...UNAIDED, required: true, pattern: ".*\\S.*", maxlength: 200, "data-focus": true };
  const send = () => seat.move("guess", { text: seat.local.text });
  if (seat.can("guess")) seat.typing.sendInTime(seat.local.text, send);
  return {
    key: `${view.owner} ${seat.can("guess")}`,
    eyebrow: whose(view, seat),
    title: t("missing.title"),
    hint: seat.can("guess") ? t("missing.hint") : waitHint(view, seat),
    body: seat.can("guess")
      ? form(
          ".paper.stack.narrow",
          send,
          field(t("missing.label"), h("input.large", input)),
          h("button.primary.big", t("send")),
        )
      : covered(),
  };
}

export default {
  views: {
    gather,
    pick,
    show: showing("show.title", "show.hint"),
    recall,
    review,
    owner_hide: ownerHide,
    hide: (view, seat) => ({
      eyebrow: whose(view, seat),
      title: t("hide.watch", { name: seat.name(view.owner) }),
      body: covered(),
    }),
    show_rest: showing("rest.title", "rest.hint"),
    guess,
    final_review: finalReview,
  },
  side(seat) {
    const rows = seat.scores?.rows ?? [];
    const total = (playerId) => rows.find((row) => row.player_id === playerId)?.total;
    return peopleAtTable(seat, rows.some((row) => row.total) ? total : undefined);
  },
  scoresKey: ({ phase, cursor, view }) => (phase.endsWith("review") ? cursor : `round ${view.round}`),
  emblem: coveredBowl,
  refereed: true,
  setup: { pack: "objects", featured: ["objects_per_player", "captions"] },
};
