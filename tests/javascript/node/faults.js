import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { Client } from "parlour-client";

import { answer, holdReply, ignore, loseReply, refuse, trickle } from "./network.js";
import { SIDE_BY_SIDE, STREAMS, WAITING, asyncStorage, eventually, showing, table } from "./support.js";

const READY = { type: "ready" };
const IMPATIENT = { timeoutMs: 1500, silenceMs: 1500 };
const keysOf = (requests) => new Set(requests.map(({ headers }) => headers["idempotency-key"]));

describe("following a turn", SIDE_BY_SIDE, () => {
  test("an outage is shown, and what was missed is caught up on", async (t) => {
    const { sit, network, moveElsewhere, isWaiting } = await table(t);
    const seat = sit();
    await eventually(isWaiting);
    const mend = network.when(/./, refuse);
    network.cut();
    await eventually(() => !seat.state.online);
    await moveElsewhere();
    mend();
    await seat.until(showing("question"));
    assert.equal(seat.state.online, true);
  });

  test("a connection that falls silent is given up", async (t) => {
    const { sit, network, moveElsewhere, isWaiting } = await table(t, { client: IMPATIENT });
    const seat = sit();
    await eventually(isWaiting);
    network.stall();
    await moveElsewhere();
    await seat.until(showing("question"));
  });

  test("silence is not believed past the turn's deadline", async (t) => {
    const client = { silenceMs: 600_000, timeoutMs: 1500 };
    const { sit, network, moveElsewhere, isWaiting } = await table(t, { client, options: { timers: { briefing: 1 } } });
    const seat = sit();
    await eventually(isWaiting);
    await sleep(300);
    network.stall();
    await moveElsewhere();
    await seat.until(showing("question"));
  });

  test("a proxy's own error pages do not pass for a dead token", async (t) => {
    const { sit, network } = await table(t);
    network.when(/\/v1\/me/, answer(404, "<h1>Not Found</h1>"), 1);
    network.when(/\/turn$/, answer(401, "null"), 1);
    network.when(/\/turn$/, answer(200, "<h1>Sign in to the school's Wi-Fi</h1>"), 1);
    await sit().until(showing("briefing"));
  });

  test("a sleeping seat holds no connection, and wakes without waiting for a read that hangs", async (t) => {
    const { sit, network, moveElsewhere, isWaiting } = await table(t, { client: { timeoutMs: 600_000 } });
    const seat = sit();
    await eventually(isWaiting);
    seat.sleep();
    await eventually(() => network.open.size === 0);
    await moveElsewhere();
    network.when(/\/turn$/, ignore, 1);
    seat.wake();
    await eventually(() => network.open.size > 0);
    assert.equal(seat.state.turn.view.kind, "briefing");
    seat.wake();
    await seat.until(showing("question"));
  });

  test("a server that answers each long poll at once is not flooded", async (t) => {
    const { sit, network } = await table(t, { client: { fetch: withoutStreams } });
    const seat = sit();
    network.when(/after=/, (exchange) => answer(200, JSON.stringify(seat.state.turn))(exchange));
    await eventually(() => network.seen(/after=/).length > 0);
    const began = performance.now();
    await eventually(() => network.seen(/after=/).length > 1);
    assert.ok(network.seen(/after=/).length <= 2 + (performance.now() - began) / 3000);
  });

  if (!STREAMS) return;

  test("heartbeats keep a quiet stream open", async (t) => {
    const { sit, network, moveElsewhere, isWaiting } = await table(t, { client: { silenceMs: 4000 } });
    const seat = sit();
    await eventually(isWaiting);
    await sleep(5000);
    await moveElsewhere();
    await seat.until(showing("question"));
    assert.equal(network.seen(/\/turn/).length, 2);
  });

  test("a stream that broke is opened again", async (t) => {
    const { sit, network, moveElsewhere, isWaiting } = await table(t);
    const seat = sit();
    await eventually(isWaiting);
    await moveElsewhere();
    await seat.until(showing("question"));
    network.cut();
    await eventually(() => network.seen(WAITING).length === 2);
  });

  for (const [what, fate] of [["blocks", answer(403, "No")], ["holds back", holdReply(new Promise(() => {}))]]) {
    test(`long polls stand in for a stream that a proxy ${what}`, async (t) => {
      const { sit, network, moveElsewhere } = await table(t, { client: { timeoutMs: 3000 } });
      network.when(WAITING, fate);
      const seat = sit();
      await eventually(() => network.seen(/after=/).length > 0);
      await moveElsewhere();
      await seat.until(showing("question"));
      assert.equal(network.seen(WAITING).length, 1);
    });
  }

  test("a stream may be split anywhere", async (t) => {
    const { sit, network, host, isWaiting } = await table(t, { start: false });
    network.when(WAITING, trickle);
    const seat = sit();
    await eventually(isWaiting);
    const name = "ȘțăîâȘțăîâȘțăîâ";
    await host("PATCH", "/players/p1", { name });
    assert.equal((await seat.until(({ you }) => you.name !== "Ana")).you.name, name);
    assert.equal(network.seen(/\/turn/).length, 2);
  });
});

describe("making a move", SIDE_BY_SIDE, () => {
  test("it is made once through a lost request, a lost reply, a hang and a busy proxy", async (t) => {
    const { sit, network, movesMade } = await table(t, { client: IMPATIENT });
    const seat = sit();
    for (const fate of [refuse, loseReply, ignore, answer(502, "Bad Gateway")]) network.when(/submissions/, fate, 1);
    const turn = await seat.until();
    const replies = await Promise.all([seat.submit(turn, READY), seat.submit(turn, READY)]);
    assert.deepEqual(replies.map(({ view }) => view.kind), ["question", "question"]);
    assert.deepEqual([keysOf(network.seen(/submissions/)).size, await movesMade()], [1, 1]);
    assert.deepEqual([seat.state.pending, seat.state.online], [[], true]);
  });

  test("it waits for as long as Retry-After says", async (t) => {
    const { sit, network } = await table(t);
    const seat = sit();
    const turn = await seat.until();
    network.when(/submissions/, answer(429, '{"code": "rate_limited", "detail": "Wait."}', { "Retry-After": "2" }), 1);
    const began = performance.now();
    await seat.submit(turn, READY);
    assert.ok(performance.now() - began > 1900);
  });

  test("a late reply takes neither the turn nor the clock back", async (t) => {
    const { sit, network } = await table(t);
    const seat = sit();
    let release;
    network.when(/submissions/, holdReply(new Promise((resolve) => (release = resolve))), 1);
    const late = seat.submit(await seat.until(), READY);
    const second = await seat.submit(await seat.until(showing("question")), { type: "answer", option: 0 });
    seat.sleep(); // this server's clock stands still, so any turn that is taken would set the seat's back
    await sleep(100);
    const before = seat.now();
    release();
    assert.equal((await late).view.question.number, 1);
    assert.equal(seat.state.turn.version, second.version);
    assert.ok(seat.now() >= before);
  });

  test("a join whose reply is lost takes one seat", async (t) => {
    const { client, session, network, host } = await table(t, { start: false, joining: "open" });
    network.when(/join/, loseReply, 2);
    assert.equal((await client.join(session.code, "Bo")).player_id, "p2");
    assert.equal((await host("GET", "")).players.length, 2);
  });

  for (const [what, fate] of [["never arrived", refuse], ["arrived unanswered", loseReply]]) {
    test(`one that ${what} before a reload is made once after it`, async (t) => {
      const storage = asyncStorage();
      const { sit, network, movesMade, seats } = await table(t, { client: { storage } });
      const first = sit();
      const mend = network.when(/submissions/, fate);
      const cutShort = assert.rejects(first.submit(await first.until(), READY), { code: "closed" });
      await eventually(() => !first.state.online && storage.items.size === 1);
      assert.deepEqual(first.state.pending.map(({ action }) => action), [READY]);
      assert.ok(!JSON.stringify([...storage.items]).includes(seats[0].token.slice(-12)));
      first.close();
      await cutShort;
      mend();
      const second = sit();
      const errors = [];
      second.onError((error) => errors.push(error));
      await second.until(showing("question"));
      await eventually(() => storage.items.size === 0);
      assert.deepEqual([keysOf(network.seen(/submissions/)).size, await movesMade(), errors], [1, 1, []]);
    });
  }

  test("a restored move is its own seat's, and lands in no later step", async (t) => {
    const storage = asyncStorage();
    const { sit, network, movesMade, moveElsewhere, host_token } = await table(t, { client: { storage } });
    await moveElsewhere();
    const first = sit();
    const mend = network.when(/submissions/, refuse);
    first.submit(await first.until(), { type: "answer", option: 0 }).catch(() => {});
    await eventually(() => storage.items.size === 1);
    first.close();
    await moveElsewhere({ type: "answer", option: 1 });
    mend();
    await sit(host_token).until();
    assert.equal(storage.items.size, 1);
    const error = await new Promise((resolve) => sit().onError(resolve));
    assert.deepEqual([error.code, await movesMade()], ["step_closed", 2]);
    await eventually(() => storage.items.size === 0);
  });

  test("a move that is older than its key is not sent again", async (t) => {
    const stored = [];
    const storage = { getItem: () => JSON.stringify(stored), setItem() {}, removeItem: () => stored.pop() };
    const { sit, network, session, host } = await table(t, { client: { storage } });
    const { step } = await host("GET", "/turn");
    stored.push({ sessionId: session.id, step, action: READY, idempotencyKey: "old", madeAt: Date.now() - 86_400_000 });
    await sit().until();
    assert.deepEqual([network.seen(/submissions/), stored], [[], []]);
  });

  const full = () => Promise.reject(new Error("full"));
  const never = () => new Promise(() => {});
  for (const [what, getItem, faults] of [["fails", full, 3], ["holds rubbish", () => "{", 3], ["hangs", never, 0]]) {
    test(`storage that ${what} holds up no move`, async (t) => {
      const seat = (await table(t, { client: { storage: { getItem, setItem: full, removeItem: full } } })).sit();
      const errors = [];
      seat.onError((error) => errors.push(error));
      assert.equal((await seat.submit(await seat.until(), READY)).view.kind, "question");
      await eventually(() => errors.length === faults);
    });
  }
});

async function withoutStreams(...request) {
  return Object.defineProperty(await fetch(...request), "body", { value: undefined });
}

test("the SDK's own errors are in the client's language", async () => {
  const detail = (language, fetch, signal) =>
    new Client("http://127.0.0.1", { language, fetch })
      .request("GET", "/v1/games", { again: () => false, signal })
      .catch((error) => `${error.code}: ${error.detail}`);
  const unreachable = () => Promise.reject(new TypeError("no network"));
  const proxyPage = async () => ({ ok: false, status: 502, headers: new Map(), json: unreachable });
  const aborted = new AbortController();
  aborted.abort();
  assert.equal(await detail("es-MX", unreachable), "offline: No se puede conectar con el servidor.");
  assert.equal(await detail("de, it;q=0.8", proxyPage), "http_error: Il server o un proxy ha risposto con 502.");
  assert.equal(await detail("ro", unreachable, aborted.signal), "closed: Locul a fost închis sau cererea a fost anulată.");
  assert.equal(await detail("de", unreachable), "offline: The server cannot be reached.");
});
