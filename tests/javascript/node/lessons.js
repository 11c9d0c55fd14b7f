import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { Client } from "parlour-client";

import { Network, holdReply, loseReply, refuse } from "./network.js";
import { SERVER, SIDE_BY_SIDE, STREAMS, direct, eventually, showing } from "./support.js";

/** A lesson, and a client that reaches it over a network of its own. `host` goes round that network. */
async function classroom(t, { game = "suit-quiz", pupils = 2, client: options, ...body } = {}) {
  const players = Array.from({ length: pupils }, (_, index) => ({ name: `Pupil ${index + 1}` }));
  const { lesson: record, host_token, seats } = await direct.createLesson({ game, players, ...body });
  const network = await Network.before(SERVER);
  const client = new Client(network.url, options);
  t.after(() => network.close());
  const closing = (opened) => (t.after(() => opened.close()), opened);
  return {
    record,
    seats,
    network,
    closing,
    open: (token = host_token) => closing(client.lesson(token)),
    sit: (token = seats[0].token) => closing(client.seat(token)),
    host: (method, route, body) => direct.request(method, `/v1/lessons/${record.id}${route}`, { token: host_token, body }),
  };
}

async function playQuiz(seat) {
  const asked = (turn) => turn.actions.length > 0;
  const done = (turn) => ["done", "result"].includes(turn.view.kind) && !asked(turn);
  for (let turn = await seat.until(asked); !done(turn); turn = await seat.until((each) => asked(each) || done(each))) {
    const type = ["answer", "stand", "ready"].find((each) => turn.actions.includes(each));
    await seat.submit(turn, type === "answer" ? { type, option: 0 } : { type });
  }
}

const ownRow = (seat) => seat.state.lesson?.players[0];

describe("hosting a lesson", SIDE_BY_SIDE, () => {
  test("the host's token alone resumes it, and its controls reach every table", async (t) => {
    const { open, closing, record } = await classroom(t, { game: "one-word", pupils: 9, joining: "open" });
    const lesson = open();
    await direct.join(record.code, "Zoë");
    await lesson.until(({ players }) => players.at(-1).name === "Zoë");
    const { tables } = await lesson.control("start", { seat: "all" });
    assert.equal(lesson.state.lesson.status, "playing");
    const table = closing(lesson.table(tables[1].session_id));
    await lesson.control("pause");
    const turn = await table.until(({ status }) => status === "paused");
    assert.deepEqual([tables.length, turn.session_id, turn.you.role], [2, tables[1].session_id, "host"]);
    await assert.rejects(lesson.update({ table_size: 99 }), { status: 422 });
  });

  test("lost replies and a double tap open one round, and remove a pupil or the lesson without an error", async (t) => {
    const { open, network, seats, host } = await classroom(t);
    const lesson = open();
    await lesson.control("start", { seat: "all" });
    network.when(/POST .*\/rounds/, loseReply, 1);
    await Promise.all([lesson.nextRound({ seat: "all" }), lesson.nextRound({ seat: "all" })]);
    assert.deepEqual([(await host("GET", "")).round, network.seen(/\/rounds/).length], [2, 2]);
    network.when(/DELETE .*\/players/, loseReply, 1);
    await lesson.removePlayer(seats[1].player_id);
    await assert.rejects(lesson.removePlayer("p99"), { code: "not_found" });
    network.when(/DELETE/, loseReply, 1);
    await lesson.delete();
    assert.equal(lesson.state.gone, true);
  });

  test("an outage is shown, and a blocked stream gives way to polling", async (t) => {
    const { open, network, host } = await classroom(t);
    const lesson = open();
    await lesson.until();
    network.when(/\/stream/, refuse);
    const mend = network.when(/./, refuse);
    network.cut();
    await eventually(() => !lesson.state.online);
    mend();
    await eventually(() => lesson.state.online);
    await host("PATCH", "", { title: "Year 5" });
    await lesson.until(({ title }) => title === "Year 5");
  });

  test("a stream that falls silent is given up", async (t) => {
    const { open, network, host } = await classroom(t, { client: { timeoutMs: 1500, silenceMs: 1500 } });
    const lesson = open();
    await eventually(() => (STREAMS ? network.seen(/\/stream/).length > 0 : lesson.state.lesson));
    network.stall();
    await host("PATCH", "", { title: "Year 5" });
    await lesson.until(({ title }) => title === "Year 5");
  });

  test("a slow reply does not undo what came after it", async (t) => {
    const { open, network, host } = await classroom(t);
    const lesson = open();
    await lesson.until();
    let release;
    network.when(/PATCH/, holdReply(new Promise((resolve) => (release = resolve))), 1);
    const slow = lesson.update({ title: "First" });
    await lesson.until(({ title }) => title === "First");
    await host("PATCH", "", { title: "Second" });
    await lesson.until(({ title }) => title === "Second");
    release();
    await slow;
    assert.equal(lesson.state.lesson.title, "Second");
  });

  test("pupils are enrolled and corrected, and the gradebook is a file", async (t) => {
    const lesson = (await classroom(t)).open();
    const { player_id, token } = await lesson.addPlayer({ name: "Ioana" });
    await lesson.updatePlayer(player_id, { percent_override: 72.5 });
    assert.equal((await direct.me((await lesson.replaceToken(player_id)).token)).player_id, player_id);
    await assert.rejects(direct.me(token), { code: "unauthenticated" });
    assert.deepEqual((await lesson.results()).rows.map((row) => row.percent), [null, null, 72.5]);
    if (!STREAMS) return; // React Native's Blob is its own native module
    const { blob, filename } = await lesson.download("csv");
    assert.match(filename, /\.csv$/);
    assert.match(await blob.text(), /Ioana.*72\.5/);
  });

  test("a pupil's token hosts nothing", async (t) => {
    const { open, seats } = await classroom(t);
    await assert.rejects(open(seats[0].token).until(), { code: "closed" });
  });
});

describe("a pupil's seat", SIDE_BY_SIDE, () => {
  test("it goes from the waiting room to its table, back, and to the next round", async (t) => {
    const { sit, host, record } = await classroom(t, { game: "one-word", pupils: 4 });
    const seat = sit();
    assert.equal((await seat.until(showing("lobby"))).session_id, record.waiting_room_id);
    await eventually(() => ownRow(seat)?.status === "waiting");
    const [first] = (await host("POST", "/start", { seat: "all" })).tables;
    await seat.until((turn) => turn.session_id === first.session_id);
    await host("PATCH", "/players/p1", { session_id: null });
    await seat.until((turn) => turn.session_id === record.waiting_room_id && !turn.rematch);
    const [, second] = (await host("POST", "/rounds", { seat: "all" })).tables;
    await seat.until((turn) => turn.session_id === second.session_id);
    await eventually(() => seat.state.lesson?.round === 2 && ownRow(seat).status === "playing");
  });

  test("it knows its grade and attempts, tries again, and follows a retake", async (t) => {
    const { sit, open, network } = await classroom(t, { attempts: 2 });
    const [seat, lesson] = [sit(), open()];
    await lesson.control("start", { seat: "all" });
    await playQuiz(seat);
    await eventually(() => ownRow(seat)?.status === "completed");
    assert.deepEqual([typeof ownRow(seat).percent, ownRow(seat).attempts_left], ["number", 1]);
    network.when(/POST .*\/attempts/, loseReply, 1);
    const [own, same] = await Promise.all([seat.startAttempt(), seat.startAttempt()]);
    assert.equal(own.id, same.id);
    await seat.until((turn) => turn.session_id === own.id);
    await playQuiz(seat);
    await assert.rejects(seat.startAttempt(), { status: 409 });
    const retake = await lesson.startAttempt("p1");
    await seat.until((turn) => turn.session_id === retake.id);
  });
});
