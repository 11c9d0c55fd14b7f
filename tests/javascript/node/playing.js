import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { Client, ParlourError } from "parlour-client";

import { answer } from "./network.js";
import { SIDE_BY_SIDE, STREAMS, direct, eventually, showing, table } from "./support.js";

const FIELDS = {
  take: (view) => ({ object_ids: view.table.slice(0, view.needed).map(({ id }) => id) }),
  note: () => ({ text: "a green button" }),
  hide: (view) => ({ object_id: view.bowl[0].id }),
  guess: (_, game) => (game === "one-word" ? { word: "lantern" } : { text: "button" }),
  choose: (view) => ({ number: view.numbers[0] }),
  clues: (view) => ({ words: ["1066", "1492"].slice(0, view.clues_needed) }),
  answer: () => ({ option: 0 }),
  swap: () => ({ position: 0 }),
};

function legalMove({ actions, view, game }) {
  const type = actions.includes("ready") ? "ready" : actions[0];
  return { type, ...FIELDS[type]?.(view, game) };
}

describe("playing", SIDE_BY_SIDE, () => {
  for (const game of ["bowl-memory", "one-word", "suit-quiz"]) {
    test(`someone joins by the code and plays ${game} to the end`, async (t) => {
      const names = ["Pip", "Dot"].map((name) => ({ name, bot: "skilled" }));
      const options = game === "bowl-memory" ? { review: false, pick: false } : {};
      const { client, session, sit, host_token, network } = await table(t, { game, names, options, start: false, joining: "open" });
      const { token, player_id } = await client.join(session.code.toLowerCase(), "Ștefan");
      const seat = sit(token);
      await sit(host_token).control("start");
      for (;;) {
        const turn = await seat.until(({ actions, status }) => actions.length > 0 || status === "finished");
        if (turn.status === "finished") break;
        await seat.submit(turn, legalMove(turn));
      }
      await eventually(() => seat.state.scores?.final);
      assert.deepEqual(seat.state.scores.rows.map(({ name }) => name).sort(), ["Dot", "Pip", "Ștefan"]);
      assert.deepEqual([seat.name(player_id), seat.name("p1"), seat.state.pending], ["Ștefan", "Pip", []]);
      assert.equal(network.seen(/stream/).length > 0, STREAMS);
      const keys = network.seen(/^POST/).map(({ headers }) => headers["idempotency-key"]);
      assert.equal(new Set(keys.filter((key) => /^[0-9a-f]{40}$/.test(key))).size, keys.length);
    });
  }

  test("the clock is the server's, which is hours from this machine's", async (t) => {
    const seat = (await table(t, { options: { timers: { briefing: 600 } } })).sit();
    const turn = await seat.until();
    assert.ok(Math.abs(Date.parse(turn.server_time) - Date.now()) > 3600_000);
    assert.ok(Math.abs(Date.parse(turn.server_time) - seat.now()) < 60_000);
    const left = seat.timeLeftMs();
    assert.ok(left > 540_000 && left <= 600_000);
    await eventually(() => seat.timeLeftMs() < left);
  });

  test("a rematch is followed, after the last turn of the game before", async (t) => {
    const { sit, host, session } = await table(t);
    const seat = sit();
    await seat.until();
    seat.sleep();
    await host("POST", "/finish");
    await host("POST", "/rematch");
    const finished = seat.until(({ status }) => status === "finished");
    seat.wake();
    const next = await seat.until(({ session_id }) => session_id !== session.id);
    assert.deepEqual([(await finished).rematch, next.status], [next.session_id, "lobby"]);
    await eventually(() => seat.state.session?.id === next.session_id);
    assert.equal((await sit().until()).session_id, next.session_id);
  });

  test("a turn that names a rematch is followed even from a lobby", async (t) => {
    const { sit, host, network, session, seats } = await table(t, { start: false });
    const lobby = await direct.request("GET", `/v1/sessions/${session.id}/turn`, { token: seats[0].token });
    await host("POST", "/abort");
    await host("POST", "/rematch");
    const { rematch } = await host("GET", "");
    network.when(/\/v1\/me/, answer(200, JSON.stringify({ session_id: session.id })), 1);
    network.when(/\/turn$/, answer(200, JSON.stringify({ ...lobby, rematch })), 1);
    await sit().until(({ session_id }) => session_id === rematch);
    assert.equal(network.seen(/\/v1\/me/).length, 1);
  });

  test("names follow a rename and a newcomer, which no turn tells of", async (t) => {
    const { sit, host, skip, client, session } = await table(t, { game: "one-word", names: ["Ana", "Bo", "Cy"] });
    const seat = sit();
    await eventually(() => seat.state.session);
    assert.equal(seat.name("p2"), "Bo");
    await host("PATCH", "/players/p2", { name: "Bruno" });
    await skip();
    await eventually(() => seat.name("p2") === "Bruno");
    const { player_id } = await client.join(session.code, "Di", { role: "spectator" });
    await eventually(() => seat.name(player_id) === "Di");
  });

  test("the scores are read again when their key changes", async (t) => {
    const { sit, seats, host, skip } = await table(t, { game: "one-word", names: ["Ana", "Bo", "Cy"] });
    const seat = sit(seats[0].token, { scoresKey: (turn) => turn.step });
    await eventually(() => seat.state.scores);
    await host("PATCH", "/players/p2", { name: "Bruno" });
    await skip();
    await eventually(() => seat.state.scores.rows.some(({ name }) => name === "Bruno"));
  });

  for (const [what, route] of [["player is removed", "/players/p1"], ["session is deleted", ""]]) {
    test(`a seat whose ${what} is gone`, async (t) => {
      const { sit, host, isWaiting } = await table(t, { start: false });
      const seat = sit();
      await eventually(isWaiting);
      const waiting = assert.rejects(seat.until(() => false), { code: "closed" });
      await host("DELETE", route);
      await waiting;
      assert.equal(seat.state.gone, true);
    });
  }

  test("a token that never was is gone too", async (t) => {
    const { sit } = await table(t);
    for (const token of ["seat_unknown", "seat_ș\n"]) {
      const seat = sit(token);
      await eventually(() => seat.state.gone);
    }
  });

  test("a refusal is thrown whole, is not retried, and leaves the step open", async (t) => {
    const { sit, network, moveElsewhere } = await table(t, { client: { language: "es" } });
    await moveElsewhere();
    const seat = sit();
    const turn = await seat.until(showing("question"));
    const error = await seat.submit(turn, { type: "answer", option: "first" }).catch((thrown) => thrown);
    assert.ok(error instanceof ParlourError);
    assert.deepEqual([error.status, error.retryable, error.errors[0].field], [422, false, "action.option"]);
    assert.deepEqual(network.seen(/submissions/).map(({ headers }) => headers["accept-language"]), ["es"]);
    assert.deepEqual(seat.state.pending, []);
    await seat.submit(turn, { type: "answer", option: 0 });
    await assert.rejects(seat.submit(turn, { type: "answer", option: 1 }), { code: "step_closed" });
  });

  test("a broken rule has its reason and parameters, and a detail in the client's language", async (t) => {
    const { sit, seats, skip, client } = await table(t, { game: "one-word", names: ["Ana", "Bo", "Cy", "Di"] });
    await skip();
    const turns = await Promise.all(seats.map(({ token }) => sit(token).until()));
    const writer = turns.findIndex(showing("writer_clues"));
    const refusal = () => sit(seats[writer].token).submit(turns[writer], { type: "clues", words: ["a", "b"] }).catch((error) => error);
    const english = await refusal();
    client.language = "ro";
    const romanian = await refusal();
    for (const { code, reason, params } of [english, romanian]) {
      assert.deepEqual([code, reason, params.count], ["invalid_move", "clue_count", 1]);
    }
    assert.match(english.detail, /takes 1 from each writer/);
    assert.match(romanian.detail, /fiecare scrie 1 indiciu/);
  });

  test("a code is looked up without taking a seat", async (t) => {
    const { client, session, host } = await table(t, { language: "it", start: false });
    const { game, language, as_player, as_spectator } = await client.lookUp(` ${session.code.toLowerCase()}`, { invite: "a&b" });
    assert.deepEqual([game, language, as_player.refusal.code, as_spectator.admitted], ["suit-quiz", "it", "joining_closed", true]);
    assert.equal((await host("GET", "")).players.length, 1);
    const { reason } = await client.lookUp("NOSUCH").catch((error) => error);
    for (const code of ["", "..", "../games", `NOSUCH?${session.code}`]) {
      await assert.rejects(client.lookUp(code), { code: "not_found", reason });
    }
    assert.equal((await client.lookUp([...session.code].join("./?#"))).game, "suit-quiz"); // as a join reads it
  });

  test("a pack gains a picture, though the first reply to its edit is lost", async (t) => {
    let lost = 0;
    const forgetful = async (url, init) => {
      const response = await fetch(url, init);
      if (init.method === "PUT" && lost++ === 0) throw new TypeError("the network dropped");
      return response;
    };
    const { client } = await table(t, { start: false, client: { fetch: forgetful } });
    const question = { text: "What colour?", options: ["white", "green"], answer: 0 };
    const made = await client.createPack({ kind: "questions", questions: [question] });
    const gif = "47494638396101000100800000ffffff0000002c00000000010001000002024401003b";
    const image = await client.uploadPicture(Uint8Array.from(gif.match(/../g), (byte) => parseInt(byte, 16)));
    const edited = await client.updatePack({ ...made, questions: [{ ...made.questions[0], image }] });
    assert.deepEqual([lost, edited.version, edited.questions[0].image], [2, 2, image]);
    assert.deepEqual(await client.getPack(made.id, made.pack_token), edited);
    await assert.rejects(client.updatePack(made), { code: "version_conflict" });
  });

  test("a caller's mistakes are named at once", async (t) => {
    const { sit, client, network } = await table(t, { start: false });
    for (const url of ["", undefined, "localhost:8000", `${network.url}/play#code=A`]) {
      assert.throws(() => new Client(url), /address must be like/);
    }
    assert.throws(() => client.seat(undefined), /needs its token/);
    await assert.rejects(client.request("GET", "v1/games"), /must start with a slash/);
    await assert.rejects(new Client(network.url, { language: "română" }).request("GET", "/v1/games"), /language tag/);
    const seat = sit();
    await assert.rejects(seat.submit(await seat.until(), { type: "ready" }), /no step to answer/);
  });

  test("a subscriber that moves leaves the next one with the newest state", async (t) => {
    const seat = (await table(t)).sit();
    const stale = [];
    seat.subscribe(({ turn }) => turn?.view.kind === "briefing" && seat.submit(turn, { type: "ready" }).catch(() => {}));
    seat.subscribe((state) => state !== seat.state && stale.push(state));
    await seat.until(showing("question"));
    assert.deepEqual(stale, []);
  });
});
