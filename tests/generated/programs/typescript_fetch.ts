// Plays and reads through the client of openapi-generator's typescript-fetch.
import { readFileSync } from "node:fs";
import * as api from "./index.js";

const [command, target, key] = process.argv.slice(2);
const connect = (token: string | null) => new api.Configuration({ basePath: target, accessToken: token ?? undefined });

function answer(turn: api.Turn): api.GameAction {
  if (turn.game === "UnknownTurn") throw new Error("This game is newer than this program.");
  const view = turn.view;
  switch (view.kind) {
    case "pick":
      return { type: "take", object_ids: view.table.slice(0, view.needed).map((each) => each.id) };
    case "recall":
      return { type: "note", text: "a key" };
    case "owner_hide":
      return { type: "hide", object_id: view.bowl[0].id };
    case "guess":
      return turn.game === "one-word" ? { type: "guess", word: "lantern" } : { type: "guess", text: "button" };
    case "choose":
      return { type: "choose", number: view.numbers[0] };
    case "writer_clues":
      return { type: "clues", words: ["100", "200"].slice(0, view.clues_needed) };
    case "question":
      return { type: "answer", option: 0 };
    case "cards":
      return { type: "stand" };
    default:
      return { type: "ready" };
  }
}

async function play(sessionCreate: api.SessionCreate): Promise<void> {
  const { session, seats } = await new api.SessionsApi(connect(key)).createSession({ sessionCreate });
  const sessionId = session.id;
  await new api.HostApi(connect(key)).startSession({ sessionId });
  const me = new api.PlayApi(connect(seats[0].token));
  let turn = await me.getTurn({ sessionId });
  while (turn.status === "playing") {
    if (turn.step && turn.actions.length) {
      try {
        const submission = { step: turn.step, action: answer(turn) };
        turn = await me.submit({ sessionId, submission, idempotencyKey: crypto.randomUUID() });
        continue;
      } catch (error) {
        // A conflict is a lost race.
        if (!(error instanceof api.ResponseError && error.response.status === 409)) throw error;
      }
    }
    turn = await me.getTurn({ sessionId, after: turn.cursor, wait: 25 });
  }
}

async function playAll(): Promise<void> {
  const rows = [0, 1, 2, 3, 4].map((n) => `Which is ${n}?,${n},x,y,z,A\n`);
  const pack = await new api.PacksApi(connect(key)).importPack({ body: new Blob(["question,a,b,c,d,answer\n", ...rows]) });
  const picture = await new api.PicturesApi(connect(key)).getCardPicture({ name: "oros-1" });
  if (!(await picture.text()).includes("<svg")) throw new Error("That is no picture.");
  const players = [{ name: "Me" }, { name: "Ana", bot: "skilled" }, { name: "Bruno", bot: "skilled" }];
  await play({ game: "bowl-memory", players, options: { review: false } });
  await play({ game: "one-word", players });
  await play({ game: "suit-quiz", players, options: { pace: "together", questions: pack.id } });
}

function read(): void {
  for (const { shape, body } of JSON.parse(readFileSync(target, "utf8"))) {
    const model = Reflect.get(api, `${shape}FromJSON`)(body);
    console.log(JSON.stringify({ body: Reflect.get(api, `${shape}ToJSON`)(model) }));
  }
}

await (command === "read" ? read() : playAll());
