// The word game for boardgame.io, with Parlour's phases, state and views. Where there is a choice, the peer gets the
// cheaper way: the phase is a field of G, not a framework phase; words are compared by spelling; no timer fires.
const { ActivePlayers, INVALID_MOVE } = require("boardgame.io/core");

const CARDS = 13;
const WORDS_A_CARD = 5;
const SEATS = ["0", "1", "2", "3"];
const ACTIONS = { choose: ["choose"], clues: ["clues"], review: ["ready"], guess: ["guess", "pass"], reveal: ["ready"] };

const isWord = (text) => typeof text === "string" && /^\S{1,40}$/.test(text);
const same = (one, other) => one.toLowerCase() === other.toLowerCase();
const writers = (G) => SEATS.filter((seat) => seat !== G.guesser);
const secret = (G) => G.card[G.number - 1];

function open(G, phase, waiting) {
  Object.assign(G, { phase, waiting, steps: G.steps + 1 });
}

function startTurn(G, guesser) {
  Object.assign(G, { guesser, card: G.pile.shift(), number: null, written: {}, clues: [], played: null });
  open(G, "choose", [guesser]);
}

function reveal(G, guess, outcome) {
  G.played = { guesser: G.guesser, word: secret(G), clues: G.clues, guess, outcome };
  open(G, "reveal", SEATS);
}

function nextTurn(G) {
  if (G.played.outcome === "right") G.score += 1;
  if (G.played.outcome === "wrong") G.pile.shift();
  G.history.push(G.played);
  if (G.pile.length === 0) open(G, "over", []);
  else startTurn(G, SEATS[(Number(G.guesser) + 1) % SEATS.length]);
}

function compare(G) {
  const words = Object.values(G.written);
  G.clues = Object.entries(G.written).map(([player_id, word]) => ({
    player_id,
    word,
    cancelled: same(word, secret(G)) || words.filter((other) => same(word, other)).length > 1,
  }));
  open(G, "review", writers(G));
}

function move(name, rule) {
  return {
    client: false,
    redact: true,
    ignoreStaleStateID: true,
    move: ({ G, playerID }, action) => {
      if (!G.waiting.includes(playerID) || !ACTIONS[G.phase].includes(name)) return INVALID_MOVE;
      G.waiting = G.waiting.filter((seat) => seat !== playerID);
      return rule(G, playerID, action);
    },
  };
}

const moves = {
  choose: move("choose", (G, _, { number }) => {
    if (!Number.isInteger(number) || number < 1 || number > WORDS_A_CARD) return INVALID_MOVE;
    G.number = number;
    open(G, "clues", writers(G));
  }),
  clues: move("clues", (G, seat, { words }) => {
    if (!Array.isArray(words) || words.length !== 1 || !isWord(words[0])) return INVALID_MOVE;
    G.written[seat] = words[0];
    if (G.waiting.length === 0) compare(G);
  }),
  guess: move("guess", (G, _, { word }) => {
    if (typeof word !== "string") return INVALID_MOVE;
    reveal(G, word, same(word, secret(G)) ? "right" : "wrong");
  }),
  pass: move("pass", (G) => reveal(G, null, "pass")),
  ready: move("ready", (G) => {
    if (G.waiting.length > 0) return;
    if (G.phase === "review") open(G, "guess", [G.guesser]);
    else nextTurn(G);
  }),
};

function playerView({ G, playerID }) {
  const view = {
    kind: G.phase,
    step: G.steps,
    waiting_for: G.waiting,
    actions: G.waiting.includes(playerID) ? ACTIONS[G.phase] : [],
    guesser: G.guesser,
    cards_left: G.pile.length,
    score: G.score,
    history: G.history,
  };
  if (G.phase === "over") return view;
  if (G.phase === "reveal") return Object.assign(view, G.played);
  view.number = G.number;
  if (G.phase === "guess") view.clues = G.clues.filter((clue) => !clue.cancelled);
  if (!writers(G).includes(playerID)) return view;
  view.card = G.card;
  if (G.phase !== "choose") view.word = secret(G);
  if (G.phase === "clues") view.own_clue = G.written[playerID];
  if (G.phase === "review") view.clues = G.clues;
  return view;
}

module.exports = (deck) => ({
  name: "one-word",
  minPlayers: SEATS.length,
  maxPlayers: SEATS.length,
  disableUndo: true,
  turn: { activePlayers: ActivePlayers.ALL },
  setup: ({ random }) => {
    const words = random.Shuffle(deck);
    const pile = Array.from({ length: CARDS }, (_, n) => words.slice(n * WORDS_A_CARD, (n + 1) * WORDS_A_CARD));
    const G = { pile, score: 0, history: [], steps: 0 };
    startTurn(G, SEATS[random.Die(SEATS.length) - 1]);
    return G;
  },
  moves,
  playerView,
  endIf: ({ G }) => (G.phase === "over" ? { score: G.score } : undefined),
});
