import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

import { Client } from "parlour-client";

import { Network } from "./network.js";

export const SERVER = process.env.PARLOUR_URL;
export const STREAMS = typeof ReadableStream !== "undefined";
/** The request that waits for the next turn. */
export const WAITING = STREAMS ? /\/turn\/stream/ : /\/turn\?after=/;
export const direct = new Client(SERVER);
export const SIDE_BY_SIDE = { concurrency: true, timeout: 60_000 };

/** The limit only ends a test that has failed. */
export async function eventually(check) {
  const giveUp = performance.now() + 40_000;
  while (!(await check())) {
    assert.ok(performance.now() < giveUp, `it never happened: ${check}`);
    await sleep(20);
  }
}

/** Like React Native's AsyncStorage. Each write is quicker than the one before, so unqueued writes would cross. */
export function asyncStorage() {
  const items = new Map();
  let delayMs = 60;
  const slowly = (work) => sleep((delayMs = Math.max(delayMs - 15, 0))).then(work);
  return {
    items,
    getItem: (key) => slowly(() => items.get(key) ?? null),
    setItem: (key, value) => slowly(() => items.set(key, value)),
    removeItem: (key) => slowly(() => items.delete(key)),
  };
}

/** A session, and a client that reaches it over a network of its own. `host` goes round that network. */
export async function table(t, { game = "suit-quiz", names = ["Ana"], start = true, client: options, ...body } = {}) {
  const players = names.map((name) => (typeof name === "string" ? { name } : name));
  const { session, host_token, seats } = await direct.createSession({ game, players, ...body });
  const network = await Network.before(SERVER);
  const client = new Client(network.url, options);
  const opened = [];
  t.after(() => {
    for (const seat of opened) seat.close();
    network.close();
  });
  const path = `/v1/sessions/${session.id}`;
  const host = (method, route, body) => direct.request(method, path + route, { token: host_token, body });
  if (start) await host("POST", "/start");
  return {
    session,
    seats,
    host_token,
    network,
    client,
    host,
    skip: async () => host("POST", "/skip", { step: (await host("GET", "/turn")).step }),
    /** The first player moves from another device. */
    async moveElsewhere(action = { type: "ready" }) {
      const { token } = seats[0];
      const { step } = await direct.request("GET", `${path}/turn`, { token });
      await direct.request("POST", `${path}/submissions`, { token, body: { step, action } });
    },
    movesMade: async () => (await host("GET", "/events")).items.filter(({ type }) => type === "moved").length,
    isWaiting: () => [...network.open].some(({ line }) => WAITING.test(line)),
    sit(token = seats[0].token, seatOptions) {
      opened.push(client.seat(token, seatOptions));
      return opened.at(-1);
    },
  };
}

export const showing = (kind) => (turn) => turn.view.kind === kind;
