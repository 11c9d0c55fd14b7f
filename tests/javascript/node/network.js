// A proxy on loopback, between the SDK and the real server, that loses and holds back what a test tells it to.

import { once } from "node:events";
import { createServer, request as httpRequest } from "node:http";

export class Network {
  /** Each request that came, as `{line, headers}`, where a line is like `GET /v1/me`. */
  requests = [];
  /** The replies that are under way. */
  open = new Set();
  #rules = [];
  #target;
  #server = createServer((request, response) => this.#serve(request, response));

  static async before(target) {
    const network = new Network();
    network.#target = target;
    await once(network.#server.listen(0, "127.0.0.1"), "listening");
    network.url = `http://127.0.0.1:${network.#server.address().port}`;
    return network;
  }

  /** Let `fate(exchange)` answer the requests whose line matches. It returns a function that ends the rule. */
  when(pattern, fate, times = Infinity) {
    const rule = { pattern, fate, times };
    this.#rules.push(rule);
    return () => (rule.times = 0);
  }

  seen(pattern) {
    return this.requests.filter(({ line }) => pattern.test(line));
  }

  /** Break every connection, as a server that dies does. */
  cut() {
    this.#server.closeAllConnections();
  }

  /** Keep every open connection, and pass nothing more over it, as a router that has forgotten it does. */
  stall() {
    for (const exchange of this.open) exchange.stalled = true;
  }

  close() {
    this.#server.close();
    this.cut();
  }

  #serve(request, response) {
    const line = `${request.method} ${request.url}`;
    this.requests.push({ line, headers: request.headers });
    const forward = () => {
      const upstream = httpRequest(this.#target + request.url, { method: request.method, headers: request.headers });
      response.on("close", () => upstream.destroy());
      return new Promise((resolve) => request.pipe(upstream.on("response", resolve).on("error", () => response.destroy())));
    };
    const exchange = { line, response, forward, stalled: false };
    this.open.add(exchange);
    response.on("close", () => this.open.delete(exchange));
    const rule = this.#rules.find(({ pattern, times }) => times > 0 && pattern.test(line));
    if (rule) rule.times--;
    (rule?.fate ?? pass)(exchange);
  }
}

async function relay(exchange, reply, write) {
  exchange.response.writeHead(reply.statusCode, reply.headers);
  try {
    for await (const chunk of reply) if (!exchange.stalled) await write(chunk);
    if (!exchange.stalled) exchange.response.end();
  } catch {
    exchange.response.destroy();
  }
}

async function pass(exchange) {
  await relay(exchange, await exchange.forward(), (chunk) => exchange.response.write(chunk));
}

/** Pass the reply on in pieces so small that they split lines and letters. */
export async function trickle(exchange) {
  await relay(exchange, await exchange.forward(), async (chunk) => {
    for (let start = 0; start < chunk.length; start += 7) {
      await new Promise((written) => exchange.response.write(chunk.subarray(start, start + 7), () => setImmediate(written)));
    }
  });
}

export function refuse({ response }) {
  response.destroy();
}

export function ignore() {}

export async function loseReply({ forward, response }) {
  await forward();
  response.destroy();
}

/** The server gets the request at once, and its reply waits for the promise. */
export function holdReply(released) {
  return async (exchange) => {
    const reply = await exchange.forward();
    await released;
    await relay(exchange, reply, (chunk) => exchange.response.write(chunk));
  };
}

export function answer(status, body, headers = {}) {
  return ({ response }) => response.writeHead(status, headers).end(body);
}
