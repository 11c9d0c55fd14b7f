import { Client } from "parlour-client";

const client = new Client("http://127.0.0.1:8000", { storage: sessionStorage, language: navigator.language });
const $ = (selector) => document.querySelector(selector);
const attempt = (work) => work.then(() => "", (error) => error.detail).then((text) => ($("#fault").textContent = text));

function scene({ turn: { view, actions }, scores }) {
  if (view.kind === "question") return [view.question.text, view.question.options.map((text, option) => [text, { type: "answer", option }])];
  if (view.kind === "cards") return [`Match the suit of the ${view.sample.name}`, [...view.hand.map((card, position) => [`Swap the ${card.name}`, { type: "swap", position }]), ["Stand", { type: "stand" }]]];
  if (scores?.final) return [scores.rows.map((row) => `${row.rank}. ${row.name}`).join(" "), []];
  return actions.includes("ready") ? ["Ready?", [["Go", { type: "ready" }]]] : ["Wait", []];
}

function play(token) {
  const seat = client.seat((sessionStorage.token = token));
  seat.subscribe((state) => {
    $("form").hidden = !state.gone;
    const [title, moves] = state.turn && !state.gone ? scene(state) : ["", []];
    $("h1").textContent = state.online ? title : "Reconnecting";
    const button = ([textContent, action]) =>
      Object.assign(document.createElement("button"), { textContent, onclick: () => attempt(seat.submit(state.turn, action)) });
    $("#moves").replaceChildren(...moves.filter(([, { type }]) => state.turn.actions.includes(type)).map(button));
  });
  setInterval(() => ($("#clock").textContent = Math.ceil(seat.timeLeftMs() / 1000) || ""), 200);
}

$("form").onsubmit = (event) => {
  event.preventDefault();
  attempt(client.join(event.target.code.value, event.target.who.value).then(({ token }) => play(token)));
};
if (sessionStorage.token) play(sessionStorage.token);
