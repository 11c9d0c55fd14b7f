// It is only compiled. A line that expects an error fails if it has none, so the types cannot have decayed to `any`.

import { Client, ParlourError, type Action, type Turn } from "parlour-client";

declare module "parlour-client/contract" {
  interface Games {
    "lowest-number": {
      turn: Omit<OneWordTurn, "game" | "view"> & { game: "lowest-number"; view: { kind: "bidding" } };
      action: { type: "bid"; number: number };
    };
  }
}

const client = new Client("http://127.0.0.1:8000", { language: "es", storage: sessionStorage });
const seat = client.seat((await client.join("HK7M3X", "Ana", { role: "spectator" })).token);
const turn: Turn = await seat.until();

if (turn.game === "one-word") {
  if (turn.view.kind === "writer_clues") await seat.submit(turn, { type: "clues", words: [turn.view.word] });
  // @ts-expect-error The guesser is not shown the word.
  if (turn.view.kind === "guess") void turn.view.word;
  // @ts-expect-error Another game's view.
  void (turn.view.kind === "question");
  // @ts-expect-error Another game's action.
  await seat.submit(turn, { type: "swap", position: 1 });
  // @ts-expect-error A field is missing.
  await seat.submit(turn, { type: "choose" });
} else if (turn.game === "lowest-number") {
  await seat.submit(turn, { type: "bid", number: 3 });
}

export const admitted: boolean = (await client.lookUp("HK7M3X")).as_player.admitted;
export const pass: Action<"one-word"> = { type: "pass" };
seat.subscribe(({ scores }) => scores?.game === "suit-quiz" && scores.rows.map((row) => row.matches + row.correct));
seat.onError((error) => error instanceof ParlourError && [error.reason.length, error.params.count, error.detail]);
await client.createSession({ game: "suit-quiz", options: { pace: "together" } });
// @ts-expect-error Another game's option.
await client.createSession({ game: "one-word", options: { pace: "together" } });
// @ts-expect-error The turn is null until it has come.
void seat.state.turn.step;

const lesson = client.lesson((await client.createLesson({ game: "one-word", players: [{ name: "Ana" }] })).host_token);
lesson.subscribe((state) => state.lesson?.players.map((pupil) => pupil.status === "absent"));
export const percents: Array<number | null> = (await lesson.results()).rows.map((row) => row.percent);
export const attemptsLeft: number | undefined = seat.state.lesson?.players[0].attempts_left;
// @ts-expect-error A lesson is finished, and never aborted.
await lesson.control("abort");
// @ts-expect-error There is no such way of grading.
await lesson.update({ grading: "worst" });
