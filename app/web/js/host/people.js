// The host seats, renames and removes people. What classmates must not see is one dialog further in.

import { choices } from "../choices.js";
import { attempt, h } from "../dom.js";
import { tableFor } from "../games/index.js";
import { icon } from "../icons.js";
import { confirmed, openDialog } from "../overlays.js";
import { ownQuestionsButton } from "../packs/pupil-questions.js";
import { endsWithout } from "../screens/parting.js";
import { figure, known, plain, t } from "../text.js";
import { NAME_BOX, bound, checkbox, field, form, person, select } from "../widgets.js";
import { showSecretLink } from "./link.js";

const TIME_FACTORS = [1, 1.25, 1.5, 2, 3, 5, 10];
const BOT_NAMES = ["Pip", "Bolt", "Nova", "Gizmo", "Pixel", "Echo", "Ziggy", "Tinker", "Widget", "Cosmo", "Dot"];

async function change(seat, method, path, body) {
  const reply = await seat.call(method, path, body);
  seat.readSession();
  return reply;
}

function addBot(seat, bot) {
  const present = [...(seat.turn.view.players ?? []), ...seat.session.players, ...seat.session.spectators];
  const taken = new Set(present.map((each) => each.name.toLowerCase()));
  const names = [...BOT_NAMES, ...Array.from({ length: taken.size + 1 }, (_, n) => `Bot ${n + 1}`)];
  const name = names.find((each) => !taken.has(each.toLowerCase()));
  return seat.alone("add", () => change(seat, "POST", "/players", { name, bot }));
}

export function addBotButtons(seat) {
  const disabled = seat.turn.view.players.length >= seat.game.max_players;
  const button = ({ id }) =>
    h("button", { disabled, onclick: () => addBot(seat, id) }, icon("bot"), known(`bot.${id}`) ?? plain(id));
  return h("div.row", seat.game.bots.map(button));
}

function showLink({ name, token, play_url }) {
  return showSecretLink(t("link.title", { name }), t("link.secret", { name }), play_url, token);
}

function openPerson(seat, player) {
  const { player_id, name, bot } = player;
  const path = `/players/${player_id}`;
  const plays = seat.session.players.includes(player);
  const typed = { name, time_factor: player.time_factor ?? 1 };
  const factors = [...new Set([...TIME_FACTORS, typed.time_factor])].sort((a, b) => a - b);
  const choices = factors.map((factor) => [factor, factor === 1 ? t("person.usual_time") : `× ${figure(factor, 6)}`]);
  let isAbsent = false;
  const look = async () => {
    const { rows } = await seat.call("GET", "/results");
    isAbsent = rows.some((row) => row.player_id === player_id && row.status === "absent");
  };
  if (plays && !seat.over && seat.turn.status !== "lobby") attempt(look);
  return openDialog(name, (close) => {
    const admit = () => seat.alone("admit", () => change(seat, "POST", `${path}/admission`).then(close));
    const save = async () => {
      await change(seat, "PATCH", path, { name: typed.name, ...(plays && !seat.over && { time_factor: Number(typed.time_factor) }) });
      close();
    };
    const newLink = async () => {
      if (!(await confirmed(t("person.new_link"), t("person.new_link.sure", { name })))) return;
      const made = await seat.call("POST", `${path}/token`);
      close();
      await showLink(made);
    };
    const remove = async () => {
      if (!(await confirmed(t("person.remove"), t(endsWithout(seat, player_id) ? "person.remove.ends" : "person.remove.sure", { name })))) return;
      await change(seat, "DELETE", path);
      close();
    };
    const skip = () => seat.control("skip", { step: seat.turn.step, player_id }).then(close);
    return [
      form(
        ".stack",
        save,
        field(t("person.name"), h("input", { ...bound(typed, "name"), ...NAME_BOX })),
        plays && !seat.over && field(t("person.time"), select(bound(typed, "time_factor"), choices)),
        plays && !seat.over && h("p.note", t("person.time.hint")),
        h("button.primary", t("save")),
      ),
      !seat.over && h(
        "div.row",
        (!plays || isAbsent) && h("button", { onclick: admit }, plays ? t("person.readmit") : t("person.promote")),
        plays && seat.turn.status === "playing" && h("button", { onclick: skip }, t("person.skip")),
        plays && ownQuestionsButton(seat.session, player, (changes) => change(seat, "PATCH", path, changes), close),
        !bot && h("button", { onclick: newLink }, t("person.new_link")),
        h("button.danger", { onclick: remove }, t("person.remove")),
      ),
    ];
  });
}

export function openPeople(seat) {
  const typed = { name: "" };
  const seatSomeone = async () => {
    const made = await seat.alone("add", () => change(seat, "POST", "/players", { name: typed.name }));
    typed.name = "";
    if (made) await showLink(made);
  };
  const { chosen, configure } = choices((changes) => seat.call("PATCH", "", changes).finally(seat.readSession));
  const newCode = async () => {
    if (await confirmed(t("players.new_code"), t("players.new_code.sure"))) await change(seat, "POST", "/code");
  };
  const line = (player) =>
    h(
      "li",
      { key: player.player_id },
      h(
        "button",
        { onclick: () => openPerson(seat, player) },
        person(seat, player.player_id),
        seat.session.spectators.includes(player) && h("small", t("players.watching")),
        icon("pencil"),
      ),
    );
  seat.readSession();
  return openDialog(t("players"), () => {
    const { players, spectators, joining, spectating, naming, referee, game } = chosen(seat.session);
    const present = [...players, ...spectators].filter((each) => !each.left);
    const humans = present.filter((each) => !each.bot);
    const referees = [["", t("host")], ...humans.map((each) => [each.player_id, each.name])];
    const delegate = (event) => configure({ referee: event.target.value || null });
    if (seat.over) return h("ul.roster", present.map(line)); // a name can still be changed
    return [
      present.length > 0 && h("ul.roster", present.map(line)),
      form(
        ".row.bottom",
        seatSomeone,
        field(t("players.seat"), h("input", { ...bound(typed, "name"), ...NAME_BOX })),
        h("button", icon("plus"), t("add")),
      ),
      checkbox(t("players.joining"), joining === "open", (on) => configure({ joining: on ? "open" : "closed" })),
      checkbox(t("players.spectating"), spectating === "open", (on) => configure({ spectating: on ? "open" : "closed" })),
      checkbox(t("players.naming"), naming === "host", (on) => configure({ naming: on ? "host" : "anyone" })),
      h("button", { onclick: newCode }, t("players.new_code")),
      tableFor(game).refereed && field(t("referee"), select({ value: referee ?? "", oninput: delegate }, referees)),
    ];
  });
}
