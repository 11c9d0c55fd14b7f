// Plays and reads through hey-api's client, which checks every request and reply with zod.
import { readFileSync } from "node:fs";
import { client } from "./client.gen.js";
import * as api from "./index.js";
import * as zod from "./zod.gen.js";

const [command, target, key] = process.argv.slice(2);
const asHost = { auth: key, throwOnError: true } as const;

function answer(turn: api.Turn): api.GameAction {
  if (turn.game === "UnknownTurn") throw new Error("This game is newer than this program.");
  const view = turn.view;
  switch (view.kind) {
    case "pick":
      return { type: "take", object_ids: view.table.slice(0, view.needed).map((each) => each.id) };
    case "recall":
      return { type: "note", text: "a button" };
    case "owner_hide":
      return { type: "hide", object_id: view.bowl[0].id };
    case "guess":
      return turn.game === "one-word" ? { type: "pass" } : { type: "guess", text: "key" };
    case "choose":
      return { type: "choose", number: Math.max(...view.numbers) };
    case "writer_clues":
      return { type: "clues", words: ["300", "400"].slice(0, view.clues_needed) };
    case "question":
      return { type: "answer", option: 1 };
    case "cards":
      return { type: "swap", position: view.hand.findIndex((card) => !card.matches) };
    default:
      return { type: "ready" };
  }
}

async function play(body: api.SessionCreate): Promise<void> {
  const { session, seats } = (await api.createSession({ ...asHost, body })).data;
  const path = { session_id: session.id };
  await api.startSession({ ...asHost, path });
  const me = { auth: seats[0].token ?? undefined, path };
  const wait = async (after?: string) => (await api.getTurn({ ...me, query: { after, wait: 25 }, throwOnError: true })).data;
  let turn = await wait();
  while (turn.status === "playing") {
    const reply = turn.step && turn.actions.length && (await api.submit({ ...me, body: { step: turn.step, action: answer(turn) } }));
    if (reply && reply.error && reply.error.status !== 409) throw reply.error; // a conflict is a lost race
    turn = (reply && reply.data) || (await wait(turn.cursor));
  }
}

async function playAll(): Promise<void> {
  client.setConfig({ baseUrl: target });
  const questions = [0, 1, 2, 3, 4].map((n) => ({ text: `Which is ${n}?`, options: [`${n}`, "x", "y", "z"], answer: 0 }));
  const pack = (await api.createPack({ ...asHost, body: { kind: "questions", questions } })).data;
  const players = [{ name: "Me" }, { name: "Ana", bot: "skilled" }, { name: "Bruno", bot: "skilled" }];
  await play({ game: "bowl-memory", players, options: { review: false } });
  await play({ game: "one-word", players });
  await play({ game: "suit-quiz", players, options: { pace: "together", questions: pack.id } });
}

function read(): void {
  for (const { shape, body } of JSON.parse(readFileSync(target, "utf8"))) {
    const { data, error } = Reflect.get(zod, `z${shape}`).safeParse(body);
    console.log(JSON.stringify({ body: data, error: error?.message }));
  }
}

await (command === "read" ? read() : playAll());
