// Plays each game against house bots, with types generated from the contract and no cast:
//   npm install && npm run build && npm start URL
import createClient from "openapi-fetch";
import type { components, paths } from "./parlour.js";

type Schemas = components["schemas"];

function bowlMemory(view: Schemas["BowlMemoryView"], seen: Map<string, string[]>): Schemas["BowlMemoryAction"] {
  switch (view.kind) {
    case "gather":
      return { type: "bring", objects: [{ name: `marble ${view.table.length}`, traits: ["glass"] }] };
    case "pick":
      return { type: "take", object_ids: view.table.slice(0, view.needed).map((each) => each.id) };
    case "show":
      seen.set(view.owner, view.objects.map(describe));
      return { type: "ready" };
    case "recall":
      return { type: "note", text: seen.get(view.owner)?.join("\n") ?? "" };
    case "owner_hide":
      return { type: "hide", object_id: view.bowl[0]?.id ?? "" };
    case "show_rest": {
      const rest = view.objects.map(describe);
      seen.set(view.owner, seen.get(view.owner)?.filter((each) => !rest.includes(each)) ?? []);
      return { type: "ready" };
    }
    case "guess":
      return { type: "guess", text: seen.get(view.owner)?.[0] ?? "button" };
    default:
      return { type: "ready" };
  }
}

function describe(object: Schemas["TableObject"]): string {
  return [...object.traits, object.name].join(" ");
}

function oneWord(view: Schemas["OneWordView"]): Schemas["OneWordAction"] {
  switch (view.kind) {
    case "choose":
      return { type: "choose", number: Math.min(...view.numbers) };
    case "writer_clues":
      return { type: "clues", words: [`${view.word.length}`, view.word.charAt(0)].slice(0, view.clues_needed) };
    case "guess":
      return { type: "pass" };
    default:
      return { type: "ready" };
  }
}

function suitQuiz(view: Schemas["SuitQuizView"]): Schemas["SuitQuizAction"] {
  switch (view.kind) {
    case "question":
      return { type: "answer", option: view.question.options.length - 1 };
    case "cards":
      return { type: "swap", position: view.hand.findIndex((card) => !card.matches) };
    default:
      return { type: "ready" };
  }
}

function answer(turn: Schemas["Turn"], step: string, seen: Map<string, string[]>): Schemas["Submission"] {
  switch (turn.game) {
    case "bowl-memory":
      return { step, action: bowlMemory(turn.view, seen) };
    case "one-word":
      return { step, action: oneWord(turn.view) };
    case "suit-quiz":
      return { step, action: suitQuiz(turn.view) };
    default:
      throw new Error("This game is newer than this program.");
  }
}

function summary(scores: Schemas["Scores"]): string {
  switch (scores.game) {
    case "bowl-memory":
      return scores.rows.map((row) => `${row.name} ${row.total}`).join(", ");
    case "one-word":
      return `${scores.team?.score} of 13`;
    case "suit-quiz":
      return scores.rows.map((row) => `${row.name} ${row.matches}`).join(", ");
    default:
      return `${scores.rows.length} players`;
  }
}

function must<T>(reply: { data?: T; error?: Schemas["Problem"] }): T {
  if (reply.data === undefined) throw new Error(`${reply.error?.code}: ${reply.error?.detail}`);
  return reply.data;
}

const baseUrl = process.argv[2];
if (!baseUrl) throw new Error("Give the URL of a server, as parlour serve prints it.");

function connect(token?: string | null) {
  return createClient<paths>({ baseUrl, headers: token ? { Authorization: `Bearer ${token}` } : {} });
}

async function play(body: Schemas["SessionCreate"]): Promise<void> {
  const created = must(await connect(process.env.PARLOUR_KEY).POST("/v1/sessions", { body }));
  const path = { session_id: created.session.id };
  must(await connect(created.host_token).POST("/v1/sessions/{session_id}/start", { params: { path } }));

  const me = connect(created.seats[0]?.token);
  const seen = new Map<string, string[]>();
  const read = async (after?: string) =>
    must(await me.GET("/v1/sessions/{session_id}/turn", { params: { path, query: { after, wait: 25 } } }));

  let turn = await read();
  while (turn.status !== "finished" && turn.status !== "aborted") {
    if (turn.step === null || turn.actions.length === 0) {
      turn = await read(turn.cursor);
      continue;
    }
    const params = { path, header: { "Idempotency-Key": crypto.randomUUID() } };
    const reply = await me.POST("/v1/sessions/{session_id}/submissions", { params, body: answer(turn, turn.step, seen) });
    // A conflict is a lost race: the step has closed, or another hand was quicker.
    turn = reply.error?.status === 409 ? await read(turn.cursor) : must(reply);
  }
  const scores = must(await me.GET("/v1/sessions/{session_id}/scores", { params: { path } }));
  console.log(`${scores.game}: ${summary(scores)}`);
}

const players = [{ name: "Me" }, { name: "Ana", bot: "skilled" }, { name: "Bruno", bot: "skilled" }];
await play({ game: "bowl-memory", players, options: { review: false } });
await play({ game: "one-word", players, options: { timers: { clues: 30 } } });
await play({ game: "suit-quiz", players, options: { pace: "together" } });
