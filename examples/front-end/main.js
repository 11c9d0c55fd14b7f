import { Client } from "parlour-client";

const client = new Client("http://127.0.0.1:8000", { storage: sessionStorage, language: navigator.language });
const $ = (selector) => document.querySelector(selector);
const attempt = async (work) => ($("#fault").textContent = await work.then(() => "", (error) => error.message));
const button = (textContent, onclick) => Object.assign(document.createElement("button"), { textContent, onclick });

const answer = (text, option) => [text, { type: "answer", option }];
const swap = (card, position) => [`Swap the ${card.name}`, { type: "swap", position }];
const STAND = ["Stand", { type: "stand" }];
function scene({ turn: { view, actions }, scores }) {
  if (view.kind === "question") return [view.question.text, view.question.options.map(answer)];
  if (view.kind === "cards") return [`Match the suit of the ${view.sample.name}`, [...view.hand.map(swap), STAND]];
  if (scores?.final) return [scores.rows.map((row) => `${row.rank}. ${row.name}`).join(" "), []];
  return actions.includes("ready") ? ["Ready?", [["Go", { type: "ready" }]]] : ["Wait", []];
}

function play(token) {
  const seat = client.seat((sessionStorage.token = token));
  seat.subscribe(({ turn, scores, online, gone }) => {
    const [title, moves] = turn && !gone ? scene({ turn, scores }) : ["", []];
    const open = moves.filter(([, { type }]) => turn.actions.includes(type));
    $("form").hidden = !gone;
    $("h1").textContent = online ? title : "Reconnecting";
    $("#moves").replaceChildren(...open.map(([label, move]) => button(label, () => attempt(seat.submit(turn, move)))));
  });
  setInterval(() => seat.state.gone || ($("#clock").textContent = Math.ceil(seat.timeLeftMs() / 1000) || ""), 200);
}

$("form").onsubmit = (event) => {
  event.preventDefault();
  attempt(client.join(event.target.code.value, event.target.who.value).then(({ token }) => play(token)));
};
if (sessionStorage.token) play(sessionStorage.token);
