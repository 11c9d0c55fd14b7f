// Written by `make openapi`, from openapi/openapi.json.

/** The games, by id. To add a plug-in's, merge it into this interface. */
export interface Games {
  "bowl-memory": { turn: BowlMemoryTurn; action: BowlMemoryAction };
  "one-word": { turn: OneWordTurn; action: OneWordAction };
  "suit-quiz": { turn: SuitQuizTurn; action: SuitQuizAction };
}

/** A caller's turn. Tell turns apart by `game`, and then by `view.kind`. */
export type Turn<Game extends keyof Games = keyof Games> = Games[Game]["turn"];

/** A move. Tell actions apart by `type`. */
export type Action<Game extends keyof Games = keyof Games> = Games[Game]["action"];

/** This player missed their turn, while others play on. */
export type AbsentView = {
  kind: "absent";
};

/** A writer votes to accept a guess that was judged wrong. With `accept_own_guess`, a lone guesser may. */
export type Accept = {
  type: "accept";
};

/** The referee credits a note with an object that the judge did not see. It needs the option `referee_tools`. */
export type AddEntry = {
  type: "add_entry";
  note_id: string;
  /** As in `amend`, with which the new entry can be changed. */
  object_id: string | null;
  traits?: Array<string>;
};

/** The referee says what an entry of a note names. */
export type Amend = {
  type: "amend";
  entry_id: string;
  /** Null where it names nothing in the bowl. */
  object_id: string | null;
  /** Those of that object's traits that the entry earns. */
  traits?: Array<string>;
};

/** The referee says whether a guess is right. */
export type AmendGuess = {
  type: "amend_guess";
  guess_id: string;
  right: boolean;
};

/** What one player gave for one column. */
export type Answer = {
  column: string;
  /** Null where the time ran out. */
  given: string | null;
  right: boolean | null;
  points: number | null;
};

/** Choose an option of the question in view. */
export type AnswerQuestion = {
  type: "answer";
  /** An index from 0. */
  option: number;
};

/** A question of a finished turn. `chosen` and `answer` index the options as they were dealt. */
export type AnsweredQuestion = {
  /** Here and in the options, a formula is LaTeX between `\(` and `\)`, or between two `$$`. */
  text: string;
  options: Array<string>;
  /** The address of its picture, which needs no token. */
  image: string | null;
  image_alt: string | null;
  chosen: number | null;
  answer: number;
  explanation: string | null;
};

/** A writer does not know the word, and sends the guesser back for another number. */
export type AskAnother = {
  type: "ask_another";
};

/** A question, with its options as they were dealt. */
export type AskedQuestion = {
  /** Here and in the options, a formula is LaTeX between `\(` and `\)`, or between two `$$`. */
  text: string;
  options: Array<string>;
  /** The address of its picture, which needs no token. */
  image: string | null;
  image_alt: string | null;
  /** From 1 to the option `questions_per_turn`. */
  number: number;
};

/** Another attempt for one pupil. */
export type AttemptCreate = {
  /** Host only: this pupil's own deadline. By default the lesson's, if that is still ahead. */
  closes_at?: string | null;
};

/** A house bot. Seat one with `bot`. */
export type BotInfo = {
  id: string;
  description: string;
};

/** One player's bowl, uncovered. */
export type Bowl = {
  owner: string;
  objects: Array<TableObject>;
};

/** A move of `bowl-memory`. */
export type BowlMemoryAction = AddEntry | Amend | AmendGuess | Bring | Extend | GuessObject | Hide | WriteNote | Ready | SplitEntry | Take | TakeBack;

/** A class that plays at many tables. A pupil is shown only their own row and their own tables. This is its shape for `bowl-memory`. */
export type BowlMemoryLesson = {
  id: string;
  game: "bowl-memory";
  title: string | null;
  language: string;
  /** Known values: `lobby`, `playing`, `paused`, `finished`. */
  status: "lobby" | "playing" | "paused" | "finished";
  /** The present round, counted from 1. It is 0 until the start. */
  round: number;
  /** What pupils type to join. Null once the host has finished the lesson, or it has closed. */
  code: string | null;
  /** Opens the web client with the code and its `invite` in the fragment. Null where `code` is. */
  join_url: string | null;
  /** The session in which pupils wait for a table. Its status is always `lobby`. */
  waiting_room_id: string;
  options: BowlMemoryOptions;
  /** True where each pupil plays at their own pace and waits for nobody, as in the quiz with `pace` set to `together`. */
  self_paced: boolean;
  /** How many pupils sit at one table, as nearly as the class divides. */
  table_size: number;
  /** Whether the code admits pupils. Known values: `open`, `closed`. */
  joining: "open" | "closed";
  /** If true, the pupils whom the host enrols get no token. Each takes their seat once, by joining with the code and their name. */
  claiming: boolean;
  /** With `host`, only the host names pupils: whoever joins by the code gets a numbered name. Known values: `anyone`, `host`. */
  naming: "anyone" | "host";
  /** When the lesson starts by itself. Null if the host starts it. */
  opens_at: string | null;
  /** When the round closes. A lesson that has a closing time is homework. */
  closes_at: string | null;
  /** How many attempts a pupil has in each round, in a game that one can play alone. The host may give more. */
  attempts: number;
  /** Which of a pupil's attempts, over all rounds, gives their `percent`. Known values: `best`, `last`, `first`, `mean`. */
  grading: "best" | "last" | "first" | "mean";
  /** In order of joining. */
  players: Array<LessonPlayer>;
  /** The tables of every round, oldest first. */
  tables: Array<LessonTable>;
  /** Sentences for the host, in the language of `Accept-Language`. */
  warnings: Array<string>;
  /** The same warnings, in the same order, each with its reason. */
  warning_details: Array<Explanation>;
  created_at: string;
  /** When its settings, pupils, tables or grades last changed. */
  changed_at: string;
  /** When the round's last table ended, once the lesson is finished. */
  ended_at: string | null;
  /** For the host alone. */
  metadata?: Record<string, unknown> | null;
};

/** A new lesson. This is its shape for `bowl-memory`. */
export type BowlMemoryLessonCreate = {
  game: "bowl-memory";
  title?: string | null;
  /** Default: `"en"`. */
  language?: "en" | "es" | "it" | "ro";
  /** The options of every table. What is left out is as in the game's `lesson_options`, or else as in a session. */
  options?: BowlMemoryOptions;
  /** How many pupils sit at one table, as nearly as the class divides. By default, the game's `lesson_size`. */
  table_size?: number | null;
  /** Whether the code admits pupils. By default `closed` when `players` is given, and otherwise `open`. */
  joining?: "open" | "closed" | null;
  /** With `host`, only the host names pupils: whoever joins by the code gets a numbered name. Default: `"anyone"`. */
  naming?: "anyone" | "host";
  /** When the lesson starts by itself. Without it, the host starts it. */
  opens_at?: string | null;
  /** When the round closes. A lesson that has a closing time is homework. */
  closes_at?: string | null;
  /** How many attempts a pupil has in each round, in a game that one can play alone. The host may give more. Default: `1`. */
  attempts?: number;
  /** Which of a pupil's attempts, over all rounds, gives their `percent`. Default: `"best"`. */
  grading?: "best" | "last" | "first" | "mean";
  /** Any JSON of your own, up to 4 KB. Only the host sees it. */
  metadata?: Record<string, unknown>;
  /** The roster: the pupils to enrol now. Pupils of the same name are told apart by a number. */
  players?: Array<LessonPlayerCreate> | null;
  /** If true, the pupils whom the host enrols get no token. Each takes their seat once, by joining with the code and their name. Default: `false`. */
  claiming?: boolean;
};

/** The options of the memory game. The defaults are its table rules. */
export type BowlMemoryOptions = {
  /** `catalogue` for the built-in objects, `own` for those that players bring, or the id of a pack. Default: `"catalogue"`. */
  objects?: string;
  /** Default: `12`. */
  objects_per_player?: number;
  /** False deals the bowls at once. Default: `true`. */
  pick?: boolean;
  /** False skips both reviews. Default: `true`. */
  review?: boolean;
  /** False asks front ends to show an object that has a picture without its name and traits, until the review. Default: `true`. */
  captions?: boolean;
  /** Those who bring objects may `take_back` their own, and say `ready` once they have brought all. Default: `false`. */
  take_back?: boolean;
  /** The referee may also `extend` a review, `split_entry` and `add_entry`. Default: `false`. */
  referee_tools?: boolean;
  timers?: BowlMemoryTimers;
};

/** The game has ended. */
export type BowlMemoryOverView = {
  kind: "over";
  winners: Array<string>;
};

/** One player's points. */
export type BowlMemoryRow = {
  player_id: string;
  name: string;
  left: boolean;
  /** Equal results share a rank: 1, 1, 3. */
  rank: number;
  round1: number;
  round2: number;
  total: number;
};

/** The scoreboard of the memory game, best first. */
export type BowlMemoryScores = {
  final: boolean;
  game: "bowl-memory";
  rows: Array<BowlMemoryRow>;
};

/** A session of a game. This is its shape for `bowl-memory`. */
export type BowlMemorySession = {
  id: string;
  game: "bowl-memory";
  language: string;
  /** Known values: `lobby`, `playing`, `paused`, `finished`, `aborted`. */
  status: "lobby" | "playing" | "paused" | "finished" | "aborted";
  /** Grows with every change, as in a turn. */
  version: number;
  /** What players type to join. Null after the end. */
  code: string | null;
  /** Opens the web client with the code and its `invite` in the fragment. Null after the end. */
  join_url?: string | null;
  /** Whether the code admits players. Known values: `open`, `closed`. */
  joining: "open" | "closed";
  /** Whether the code admits spectators. Default: `"open"`. Known values: `open`, `closed`. */
  spectating?: "open" | "closed";
  /** Who may choose and change names. Default: `"anyone"`. Known values: `anyone`, `host`. */
  naming?: "anyone" | "host";
  /** Null where it is the host. */
  referee: string | null;
  /** All but the host see `custom` in place of a pack's id. */
  options: BowlMemoryOptions;
  /** In order of joining. */
  players: Array<Player>;
  spectators: Array<Player>;
  /** The hex SHA-256 of the salt followed by the seed. Both are in the replay. */
  seed_hash: string;
  /** True where the host chose the seed, and so could know the deal. */
  seeded: boolean;
  rules_version: number;
  /** Sentences for the host, such as that questions will repeat, in the language of `Accept-Language`. */
  warnings: Array<string>;
  /** The same warnings, in the same order, each with its reason. Default: `[]`. */
  warning_details?: Array<Explanation>;
  created_at: string;
  closes_at: string | null;
  ended_at: string | null;
  /** Null until the end. */
  end_reason: "played" | "host" | "closed" | "idle" | "too_few_players" | null;
  /** The id of the session that followed this one. In a lesson it differs by reader, as in their turn. */
  rematch: string | null;
  /** The lesson whose table or waiting room this is. Otherwise null. */
  lesson_id?: string | null;
  /** For the host alone. */
  metadata?: Record<string, unknown> | null;
};

/** A new session. This is its shape for `bowl-memory`. */
export type BowlMemorySessionCreate = {
  game: "bowl-memory";
  /** Default: `"en"`. */
  language?: "en" | "es" | "it" | "ro";
  options?: BowlMemoryOptions;
  /** Makes the deal repeatable, and sets `seeded` for all to see. */
  seed?: string | null;
  /** Whether the code admits players. By default `closed` when `players` is given, and otherwise `open`. */
  joining?: "open" | "closed" | null;
  /** Whether the code admits spectators. Default: `"open"`. */
  spectating?: "open" | "closed";
  /** With `host`, only the host names people: whoever joins by the code gets a numbered name, whatever they typed. Default: `"anyone"`. */
  naming?: "anyone" | "host";
  /** The session finishes then. Without it, it is aborted after an idle day. */
  closes_at?: string | null;
  /** Any JSON of your own, up to 4 KB. Only the host sees it. */
  metadata?: Record<string, unknown>;
  /** Seated in this order. Namesakes are told apart by a number. */
  players?: Array<PlayerCreate> | null;
};

/** Seconds for each phase, or null for no limit. */
export type BowlMemoryTimers = {
  /** Default: `300`. */
  gather?: number | null;
  /** Default: `30`. */
  pick?: number | null;
  /** Default: `60`. */
  show?: number | null;
  /** Default: `60`. */
  recall?: number | null;
  /** Default: `120`. */
  review?: number | null;
  /** Default: `30`. */
  hide?: number | null;
  /** Default: `60`. */
  show_rest?: number | null;
  /** Default: `60`. */
  guess?: number | null;
  /** Default: `120`. */
  final_review?: number | null;
};

/** All that a client needs to draw the screen and to move. This is its shape for `bowl-memory`. */
export type BowlMemoryTurn = {
  session_id: string;
  game: "bowl-memory";
  /** Known values: `lobby`, `playing`, `paused`, `finished`, `aborted`. */
  status: "lobby" | "playing" | "paused" | "finished" | "aborted";
  /** Grows with every change to the session. Of two replies, the one with the higher version is newer. */
  version: number;
  /** Changes only when something else in this caller's turn does. Pass it as `after` to wait for that. */
  cursor: string;
  /** Null in the lobby and after the end. */
  phase: string | null;
  /** Names this opening of the phase. Send it with your move, which then never lands in a later one. */
  step: string | null;
  you: You;
  /** Whose moves are open. `host` stands for the host, as referee. */
  waiting_for: Array<string>;
  /** Null in a pause, and where there is no limit. Count down to it from `server_time`. */
  deadline: string | null;
  server_time: string;
  /** Exactly the types that this caller may submit now. */
  actions: Array<"bring" | "take" | "note" | "amend" | "hide" | "guess" | "amend_guess" | "ready" | "take_back" | "split_entry" | "add_entry" | "extend">;
  /** The session that followed this one, or in a lesson the one to move to now. The same token plays there. */
  rematch: string | null;
  view: BowlMemoryView;
  /** Only with `text=true`: the turn as plain text in the session's language, for a language model. Its three paragraphs are the rules, the situation, and the moves on offer. */
  text?: string | null;
};

/** What a caller sees of `bowl-memory`. */
export type BowlMemoryView = FinalReviewView | GatherView | GuessMissingView | HideView | LobbyView | BowlMemoryOverView | OwnerHideView | PausedView | PickView | RecallView | ReviewView | ShowView | ShowRestView;

/** The player is called. No question shows before they are ready. */
export type BriefingView = {
  kind: "briefing";
  player: string;
};

/** Put objects of your own on the table: all of your number at once, or some at a time. */
export type Bring = {
  type: "bring";
  objects: Array<PackObject>;
};

/** A card of the Spanish deck. */
export type Card = {
  /** Known values: `oros`, `copas`, `espadas`, `bastos`. */
  suit: "oros" | "copas" | "espadas" | "bastos";
  /** 1 to 7, or 10 to 12. */
  rank: number;
  /** In the session's language. */
  name: string;
  image: string;
};

/** Swap cards to match the suit of the sample. */
export type CardsView = {
  sample: Card;
  hand: Array<HandCard>;
  kind: "cards";
  swaps_left: number;
};

/** The guesser picks a word from the card, without seeing it. */
export type Choose = {
  type: "choose";
  number: number;
};

/** The guesser says a number. This is what they, the host and spectators see. */
export type ChooseView = {
  guesser: string;
  /** The cards in the pile, not counting the one in play. */
  cards_left: number;
  score: number;
  clues_needed: number;
  history: Array<PastTurn>;
  kind: "choose";
  numbers: Array<number>;
};

/** A clue, and who gave it. */
export type Clue = {
  player_id: string;
  word: string;
};

/** A writer's clues, each a single word: as many as the view's `clues_needed`. */
export type Clues = {
  type: "clues";
  words: Array<string>;
};

/** This player is done, while others may still face the same questions. */
export type DoneView = {
  sample: Card;
  hand: Array<HandCard>;
  kind: "done";
};

/** The writers are writing or comparing their clues, which this caller may not see. */
export type EaselsHiddenView = {
  guesser: string;
  /** The cards in the pile, not counting the one in play. */
  cards_left: number;
  score: number;
  clues_needed: number;
  history: Array<PastTurn>;
  kind: "easels_hidden";
  number: number;
  /** The writers who have not left the game. */
  writers: Array<string>;
};

/** A sentence in the reader's language, with the reason that names it. */
export type Explanation = {
  /** The stable name of the rule or the warning. Expect new ones. */
  reason: string;
  /** The values in the sentence, by name: strings, numbers and lists of them. */
  params: Record<string, unknown>;
  /** In the language of `Accept-Language`, or in English where there is no translation. */
  detail: string;
  /** The language that `detail` is in. */
  language: string;
};

/** The referee adds the review's timer to the time that is left. It needs the option `referee_tools`. */
export type Extend = {
  type: "extend";
};

/** One thing that is wrong with a request. */
export type FieldError = {
  /** Its path, such as `players.0.name`, or the name of a parameter or a header. */
  field: string;
  /** In the language of `Accept-Language`. */
  message: string;
  /** The stable name of the rule that it breaks. Expect new ones. */
  reason: string;
  /** The values in `message`, by name. */
  params: Record<string, unknown>;
};

/** The hidden objects and the guesses, marked. */
export type FinalReviewView = {
  kind: "final_review";
  round: number;
  referee: string;
  hidden: Array<HiddenObject>;
  guesses: Array<MarkedGuess>;
};

/** A game that this server referees. */
export type GameInfo = {
  id: string;
  title: string;
  /** In the language of `Accept-Language`, or in English where the game has no translation. */
  rules: string;
  /** The language that `rules` is in. */
  rules_language: string;
  rules_version: number;
  min_players: number;
  max_players: number;
  cooperative: boolean;
  /** The default `table_size` of a lesson. */
  lesson_size: number;
  /** The defaults of a lesson, where they differ from those of a session. */
  lesson_options: Record<string, unknown>;
  languages: Array<string>;
  bots: Array<BotInfo>;
  /** The JSON Schema of its options, with their defaults. */
  options_schema: Record<string, unknown>;
  /** The JSON Schema of its actions. */
  actions_schema: Record<string, unknown>;
  /** The JSON Schema of a seat's settings, where it has any. */
  settings_schema: Record<string, unknown> | null;
};

/** Players put their own objects on the table. */
export type GatherView = {
  kind: "gather";
  table: Array<TableObject>;
  /** How many more this caller has to bring. */
  needed: number;
  /** With the option `take_back`: the objects that this caller brought. */
  own_ids: Array<string>;
};

/** One pupil's grade, and the attempts that led to it. */
export type GradebookRow = {
  player_id: string;
  name: string;
  external_id: string | null;
  group: string | null;
  /** Their state over all rounds. Known values: `waiting`, `playing`, `watching`, `completed`, `absent`, `left`. */
  status: "waiting" | "playing" | "watching" | "completed" | "absent" | "left";
  /** True where they are `playing` a self-paced game, such as homework, and have not yet begun it. */
  not_begun: boolean;
  /** From 0 to 100, by the lesson's `grading`, or the override. Null without either: an absence is not a 0. */
  percent: number | null;
  /** The grade that the host set in place of the one that they earned. */
  percent_override: number | null;
  /** Oldest first. */
  attempts: Array<LessonAttempt>;
};

/** The bowl is covered again, and the others name what is missing. */
export type GuessMissingView = {
  round: number;
  owner: string;
  kind: "guess";
};

/** Name the missing object. */
export type GuessObject = {
  type: "guess";
  text: string;
};

/** The clues that are left, as the guesser, the host and spectators see them. */
export type GuessView = {
  guesser: string;
  /** The cards in the pile, not counting the one in play. */
  cards_left: number;
  score: number;
  clues_needed: number;
  history: Array<PastTurn>;
  kind: "guess";
  clues: Array<Clue>;
};

/** The guesser's one guess. */
export type GuessWord = {
  type: "guess";
  word: string;
};

/** A card in the hand. */
export type HandCard = {
  /** Known values: `oros`, `copas`, `espadas`, `bastos`. */
  suit: "oros" | "copas" | "espadas" | "bastos";
  /** 1 to 7, or 10 to 12. */
  rank: number;
  /** In the session's language. */
  name: string;
  image: string;
  /** Whether it is of the sample's suit. */
  matches: boolean;
};

/** The object that an owner took out. */
export type HiddenObject = {
  owner: string;
  object: TableObject;
};

/** The owner takes one object out of their bowl. */
export type Hide = {
  type: "hide";
  object_id: string;
};

/** The owner is taking an object out, unseen. */
export type HideView = {
  round: number;
  owner: string;
  kind: "hide";
};

/** What a join would get now, under a name that is free. */
export type JoinOutcome = {
  admitted: boolean;
  /** The 409 that a join would get, such as `joining_closed`, `already_started` or `session_full`. Null if none. */
  refusal: Problem | null;
};

/** What a join code leads to, for the screen that asks for a name. */
export type JoinPreview = {
  game: string;
  language: string;
  /** With `host`, whoever joins gets a numbered name, whatever they typed. Known values: `anyone`, `host`. */
  naming: "anyone" | "host";
  /** What a join with the role `player` would get. */
  as_player: JoinOutcome;
  /** What a join with the role `spectator` would get. */
  as_spectator: JoinOutcome;
};

/** A request to join by code. */
export type JoinRequest = {
  /** Read whatever its case, spaces or dashes. */
  code: string;
  name: string;
  /** Default: `"player"`. */
  role?: "player" | "spectator";
  /** From the session's `join_url`. With it, the join is accepted even from an address that is over its rate limits. */
  invite?: string | null;
};

/** A clue with the judge's verdict. */
export type JudgedClue = {
  player_id: string;
  word: string;
  cancelled: boolean;
  id: string;
  /** Why it was cancelled. `invented` cancels only with `strict_clues`. `writers`: the judge saw no fault. */
  reason: "the_word" | "respelling" | "word_family" | "translation" | "homophone" | "invented" | "identical" | "inflection" | "family" | "misspelling" | "writers" | null;
  sure: boolean;
  overruled: boolean;
  /** True where it cannot be overruled. */
  locked: boolean;
};

/** One pupil's part at one table. */
export type LessonAttempt = {
  /** The table's session, which may have been deleted since. */
  session_id: string;
  round: number;
  /** Known values: `playing`, `completed`, `absent`, `left`. */
  status: "playing" | "completed" | "absent" | "left";
  /** The pupil's points, as in the session's results. */
  grade: number | null;
  /** The points that a whole game offers, as in the session's results. */
  out_of: number | null;
  /** The points that `percent` is measured against: `out_of`, or the part of it that had been played where the game was ended early. */
  offered: number | null;
  /** `grade` as a percentage of `offered`. */
  percent: number | null;
  answers: Array<Answer>;
};

/** What a lesson would be like, if all of its roster came. */
export type LessonCheck = {
  /** True where each pupil plays at their own pace and waits for nobody, as in the quiz with `pace` set to `together`. */
  self_paced: boolean;
  tables: Array<PlannedTable>;
  /** Sentences for the host, in the language of `Accept-Language`. */
  warnings: Array<string>;
  /** The same warnings, in the same order, each with its reason. */
  warning_details: Array<Explanation>;
};

/** A new lesson of any game. */
export type LessonCreate = BowlMemoryLessonCreate | OneWordLessonCreate | SuitQuizLessonCreate;

/** A new lesson, with its tokens. They are shown only here. */
export type LessonCreated = {
  lesson: LessonDescription;
  /** It hosts this lesson and each of its tables, and nothing else. */
  host_token: string;
  /** Opens the web client as the host. */
  host_url: string;
  /** One for each of `players`, in their order. */
  seats: Array<SeatGrant>;
};

/** A lesson of any game. */
export type LessonDescription = BowlMemoryLesson | OneWordLesson | SuitQuizLesson;

/** A pupil of a lesson. */
export type LessonPlayer = {
  /** The same at every table. */
  player_id: string;
  name: string;
  /** Their state in this round. `waiting` is for a table, and `watching` is at one without playing. Known values: `waiting`, `playing`, `watching`, `completed`, `absent`, `left`. */
  status: "waiting" | "playing" | "watching" | "completed" | "absent" | "left";
  /** The session that they should be in: their table, or else the waiting room. Null once they are removed. */
  session_id: string | null;
  /** Their grade so far, from 0 to 100, as in the lesson's results. Null if they have none. */
  percent: number | null;
  /** How many more attempts they may start by themselves in this round. */
  attempts_left: number;
  /** Their id in your own system. This field and those that follow are for the host alone. */
  external_id?: string | null;
  group?: string | null;
  /** When their client was last seen, to within about 15 seconds. Null if they have never come. */
  last_seen_at?: string | null;
  /** True if they were seen in the last 45 seconds, so that a start would seat them. */
  present?: boolean | null;
  /** The phase in which their table is waiting for their move. Null if it is not waiting for them. */
  phase?: string | null;
  /** The grade that the host set in place of the one that they earned. */
  percent_override?: number | null;
  /** It multiplies their time in every phase. */
  time_factor?: number | null;
  /** True where only the host may change their name. */
  name_locked?: boolean | null;
  /** The game's own settings for their seat. */
  settings?: Record<string, unknown> | null;
};

/** A pupil for the host to enrol. */
export type LessonPlayerCreate = {
  name: string;
  /** Their id in your own system. Only the host sees it. */
  external_id?: string | null;
  /** Pupils with the same group sit together. */
  group?: string | null;
};

/** Changes to a pupil, at every table. What is left out stays as it is. All but `name` are the host's to change. */
export type LessonPlayerUpdate = {
  /** A name that the host changes becomes locked. */
  name?: string | null;
  /** Host only. False lets the player change their name again. */
  name_locked?: boolean | null;
  /** Host only. It multiplies this player's time in every phase, and classmates are not told. */
  time_factor?: number | null;
  /** Host only. The game's own settings for this seat. */
  settings?: SeatSettings | null;
  /** Pupils with the same group sit together, from the next round on. Null takes them out of their group. */
  group?: string | null;
  /** A grade that stands in place of the one that they earned. Null takes it back. */
  percent_override?: number | null;
  /** A table to place them at. They play there if its game seats latecomers, and otherwise watch. Null places them at no table. */
  session_id?: string | null;
};

/** A lesson's gradebook. It outlives the sessions that it was made from. */
export type LessonResults = {
  lesson_id: string;
  game: string;
  title: string | null;
  language: string;
  /** Known values: `lobby`, `playing`, `paused`, `finished`. */
  status: "lobby" | "playing" | "paused" | "finished";
  /** True once the lesson is finished, and no retake or extension is still being played. */
  final: boolean;
  /** Known values: `best`, `last`, `first`, `mean`. */
  grading: "best" | "last" | "first" | "mean";
  created_at: string;
  ended_at: string | null;
  metadata: Record<string, unknown>;
  /** Each question, bowl or card, over all tables and attempts. House bots count in no figure. */
  columns: Array<ResultColumn>;
  /** In order of joining. */
  rows: Array<GradebookRow>;
};

/** How to start a lesson. */
export type LessonStart = {
  /** Whom to seat: the pupils who are `present`, or `all`. The default is `present`, and in homework `all`. */
  seat?: "present" | "all" | null;
};

/** One table of a lesson. It is an ordinary session. */
export type LessonTable = {
  session_id: string;
  round: number;
  /** Known values: `lobby`, `playing`, `paused`, `finished`, `aborted`. */
  status: "lobby" | "playing" | "paused" | "finished" | "aborted";
  /** The table's phase, as in the host's turn. Null once it has ended. */
  phase: string | null;
  /** Whose moves are open, as in the reader's turn. `host` stands for the host, as referee. */
  waiting_for: Array<string>;
  /** The ids of its pupils, and then of its house bots, which are `b1`, `b2` and so on. */
  players: Array<string>;
};

/** Changes to a lesson. What is left out stays as it is, and null removes a title or a time. */
export type LessonUpdate = {
  title?: string | null;
  /** It applies from the next round on. */
  table_size?: number | null;
  joining?: "open" | "closed" | null;
  naming?: "anyone" | "host" | null;
  opens_at?: string | null;
  /** Moving it changes no grade or deal. A later time reopens homework that closed because its time had come. */
  closes_at?: string | null;
  attempts?: number | null;
  grading?: "best" | "last" | "first" | "mean" | null;
  metadata?: Record<string, unknown> | null;
  /** The options to change, until the first table opens. A pack that is named here is read again, with its edits. */
  options?: Record<string, unknown> | null;
};

/** A player who is waiting for the start. */
export type LobbyPlayer = {
  player_id: string;
  name: string;
  bot: string | null;
};

/** The game has not started, or ended before it did. */
export type LobbyView = {
  kind: "lobby";
  players: Array<LobbyPlayer>;
};

/** One entry of a note, with what it names. */
export type MarkedEntry = {
  id: string;
  /** Empty where the referee added it. */
  text: string;
  object_id: string | null;
  traits: Array<string>;
  points: number;
};

/** What `player_id` thought was missing from the bowl of `owner`. */
export type MarkedGuess = {
  id: string;
  player_id: string;
  owner: string;
  text: string;
  right: boolean;
};

/** What `player_id` remembered of the bowl of `owner`. */
export type MarkedNote = {
  id: string;
  player_id: string;
  owner: string;
  points: number;
  entries: Array<MarkedEntry>;
};

/** Whose token this is. After a rematch, it names the newest session, and in a lesson the one to be in now. */
export type Me = {
  session_id: string;
  /** Null for the host. */
  player_id: string | null;
  /** Known values: `host`, `player`, `spectator`. */
  role: "host" | "player" | "spectator";
  lesson_id: string | null;
  /** For a lesson's pupil: how many more they may start by themselves. */
  attempts_left: number | null;
  /** For a lesson's pupil: whether they play at that session, watch it, or wait there for a table. */
  placement: "play" | "watch" | "wait" | null;
};

/** A new pack of objects. By default a session needs twelve for each player. */
export type ObjectsPackCreate = {
  kind: "objects";
  objects: Array<PackObject>;
  /** Default: `"en"`. */
  language?: "en" | "es" | "it" | "ro";
  /** Default: `"Untitled"`. */
  title?: string;
};

/** A move of `one-word`. */
export type OneWordAction = Accept | AskAnother | Choose | Clues | GuessWord | Pass | Ready | Rule;

/** A class that plays at many tables. A pupil is shown only their own row and their own tables. This is its shape for `one-word`. */
export type OneWordLesson = {
  id: string;
  game: "one-word";
  title: string | null;
  language: string;
  /** Known values: `lobby`, `playing`, `paused`, `finished`. */
  status: "lobby" | "playing" | "paused" | "finished";
  /** The present round, counted from 1. It is 0 until the start. */
  round: number;
  /** What pupils type to join. Null once the host has finished the lesson, or it has closed. */
  code: string | null;
  /** Opens the web client with the code and its `invite` in the fragment. Null where `code` is. */
  join_url: string | null;
  /** The session in which pupils wait for a table. Its status is always `lobby`. */
  waiting_room_id: string;
  options: OneWordOptions;
  /** True where each pupil plays at their own pace and waits for nobody, as in the quiz with `pace` set to `together`. */
  self_paced: boolean;
  /** How many pupils sit at one table, as nearly as the class divides. */
  table_size: number;
  /** Whether the code admits pupils. Known values: `open`, `closed`. */
  joining: "open" | "closed";
  /** If true, the pupils whom the host enrols get no token. Each takes their seat once, by joining with the code and their name. */
  claiming: boolean;
  /** With `host`, only the host names pupils: whoever joins by the code gets a numbered name. Known values: `anyone`, `host`. */
  naming: "anyone" | "host";
  /** When the lesson starts by itself. Null if the host starts it. */
  opens_at: string | null;
  /** When the round closes. A lesson that has a closing time is homework. */
  closes_at: string | null;
  /** How many attempts a pupil has in each round, in a game that one can play alone. The host may give more. */
  attempts: number;
  /** Which of a pupil's attempts, over all rounds, gives their `percent`. Known values: `best`, `last`, `first`, `mean`. */
  grading: "best" | "last" | "first" | "mean";
  /** In order of joining. */
  players: Array<LessonPlayer>;
  /** The tables of every round, oldest first. */
  tables: Array<LessonTable>;
  /** Sentences for the host, in the language of `Accept-Language`. */
  warnings: Array<string>;
  /** The same warnings, in the same order, each with its reason. */
  warning_details: Array<Explanation>;
  created_at: string;
  /** When its settings, pupils, tables or grades last changed. */
  changed_at: string;
  /** When the round's last table ended, once the lesson is finished. */
  ended_at: string | null;
  /** For the host alone. */
  metadata?: Record<string, unknown> | null;
};

/** A new lesson. This is its shape for `one-word`. */
export type OneWordLessonCreate = {
  game: "one-word";
  title?: string | null;
  /** Default: `"en"`. */
  language?: "en" | "es" | "it" | "ro";
  /** The options of every table. What is left out is as in the game's `lesson_options`, or else as in a session. */
  options?: OneWordOptions;
  /** How many pupils sit at one table, as nearly as the class divides. By default, the game's `lesson_size`. */
  table_size?: number | null;
  /** Whether the code admits pupils. By default `closed` when `players` is given, and otherwise `open`. */
  joining?: "open" | "closed" | null;
  /** With `host`, only the host names pupils: whoever joins by the code gets a numbered name. Default: `"anyone"`. */
  naming?: "anyone" | "host";
  /** When the lesson starts by itself. Without it, the host starts it. */
  opens_at?: string | null;
  /** When the round closes. A lesson that has a closing time is homework. */
  closes_at?: string | null;
  /** How many attempts a pupil has in each round, in a game that one can play alone. The host may give more. Default: `1`. */
  attempts?: number;
  /** Which of a pupil's attempts, over all rounds, gives their `percent`. Default: `"best"`. */
  grading?: "best" | "last" | "first" | "mean";
  /** Any JSON of your own, up to 4 KB. Only the host sees it. */
  metadata?: Record<string, unknown>;
  /** The roster: the pupils to enrol now. Pupils of the same name are told apart by a number. */
  players?: Array<LessonPlayerCreate> | null;
  /** If true, the pupils whom the host enrols get no token. Each takes their seat once, by joining with the code and their name. Default: `false`. */
  claiming?: boolean;
};

/** The options of the word game. The defaults are its table rules. */
export type OneWordOptions = {
  /** The id of a pack of words, or null for the built-in deck. A short list puts fewer words on each card. */
  words?: string | null;
  /** How many cards are played, and so what the team scores out of. Default: `13`. */
  cards?: number;
  /** Once a turn, a writer who does not know the word may ask for another. Default: `false`. */
  ask_another?: boolean;
  /** With an empty pile, a wrong guess costs a card that was won. Default: `false`. */
  last_card_penalty?: boolean;
  /** False skips the phases `review` and `reveal`. Default: `true`. */
  review?: boolean;
  /** Cancel invented clues, and sentences joined by hyphens, which are otherwise only flagged. Default: `false`. */
  strict_clues?: boolean;
  /** Where two clues are asked for, a writer may send one, as when their time is about to end. Default: `false`. */
  partial_clues?: boolean;
  /** Where every writer is a house bot, the guesser may accept their own near guess. Default: `false`. */
  accept_own_guess?: boolean;
  timers?: OneWordTimers;
};

/** The game has ended. */
export type OneWordOverView = {
  guesser: string;
  /** The cards in the pile, not counting the one in play. */
  cards_left: number;
  score: number;
  clues_needed: number;
  history: Array<PastTurn>;
  kind: "over";
};

/** The clocks are stopped, and the card and the easels are covered. */
export type OneWordPausedView = {
  guesser: string;
  /** The cards in the pile, not counting the one in play. */
  cards_left: number;
  score: number;
  clues_needed: number;
  history: Array<PastTurn>;
  kind: "paused";
};

/** One player's share in the team's game. Everyone has rank 1. */
export type OneWordRow = {
  player_id: string;
  name: string;
  left: boolean;
  /** Equal results share a rank: 1, 1, 3. */
  rank: number;
  guessed_right: number;
  guessed_wrong: number;
  passed: number;
  clues_given: number;
  clues_cancelled: number;
};

/** The scoreboard of the word game. */
export type OneWordScores = {
  final: boolean;
  game: "one-word";
  /** Null until the start. */
  team: Team | null;
  rows: Array<OneWordRow>;
};

/** A session of a game. This is its shape for `one-word`. */
export type OneWordSession = {
  id: string;
  game: "one-word";
  language: string;
  /** Known values: `lobby`, `playing`, `paused`, `finished`, `aborted`. */
  status: "lobby" | "playing" | "paused" | "finished" | "aborted";
  /** Grows with every change, as in a turn. */
  version: number;
  /** What players type to join. Null after the end. */
  code: string | null;
  /** Opens the web client with the code and its `invite` in the fragment. Null after the end. */
  join_url?: string | null;
  /** Whether the code admits players. Known values: `open`, `closed`. */
  joining: "open" | "closed";
  /** Whether the code admits spectators. Default: `"open"`. Known values: `open`, `closed`. */
  spectating?: "open" | "closed";
  /** Who may choose and change names. Default: `"anyone"`. Known values: `anyone`, `host`. */
  naming?: "anyone" | "host";
  /** Null where it is the host. */
  referee: string | null;
  /** All but the host see `custom` in place of a pack's id. */
  options: OneWordOptions;
  /** In order of joining. */
  players: Array<Player>;
  spectators: Array<Player>;
  /** The hex SHA-256 of the salt followed by the seed. Both are in the replay. */
  seed_hash: string;
  /** True where the host chose the seed, and so could know the deal. */
  seeded: boolean;
  rules_version: number;
  /** Sentences for the host, such as that questions will repeat, in the language of `Accept-Language`. */
  warnings: Array<string>;
  /** The same warnings, in the same order, each with its reason. Default: `[]`. */
  warning_details?: Array<Explanation>;
  created_at: string;
  closes_at: string | null;
  ended_at: string | null;
  /** Null until the end. */
  end_reason: "played" | "host" | "closed" | "idle" | "too_few_players" | null;
  /** The id of the session that followed this one. In a lesson it differs by reader, as in their turn. */
  rematch: string | null;
  /** The lesson whose table or waiting room this is. Otherwise null. */
  lesson_id?: string | null;
  /** For the host alone. */
  metadata?: Record<string, unknown> | null;
};

/** A new session. This is its shape for `one-word`. */
export type OneWordSessionCreate = {
  game: "one-word";
  /** Default: `"en"`. */
  language?: "en" | "es" | "it" | "ro";
  options?: OneWordOptions;
  /** Makes the deal repeatable, and sets `seeded` for all to see. */
  seed?: string | null;
  /** Whether the code admits players. By default `closed` when `players` is given, and otherwise `open`. */
  joining?: "open" | "closed" | null;
  /** Whether the code admits spectators. Default: `"open"`. */
  spectating?: "open" | "closed";
  /** With `host`, only the host names people: whoever joins by the code gets a numbered name, whatever they typed. Default: `"anyone"`. */
  naming?: "anyone" | "host";
  /** The session finishes then. Without it, it is aborted after an idle day. */
  closes_at?: string | null;
  /** Any JSON of your own, up to 4 KB. Only the host sees it. */
  metadata?: Record<string, unknown>;
  /** Seated in this order. Namesakes are told apart by a number. */
  players?: Array<PlayerCreate> | null;
};

/** Seconds for each phase, or null for no limit. */
export type OneWordTimers = {
  /** Default: `30`. */
  choose?: number | null;
  /** Default: `90`. */
  clues?: number | null;
  /** Default: `45`. */
  review?: number | null;
  /** Default: `90`. */
  guess?: number | null;
  /** Default: `15`. */
  reveal?: number | null;
};

/** All that a client needs to draw the screen and to move. This is its shape for `one-word`. */
export type OneWordTurn = {
  session_id: string;
  game: "one-word";
  /** Known values: `lobby`, `playing`, `paused`, `finished`, `aborted`. */
  status: "lobby" | "playing" | "paused" | "finished" | "aborted";
  /** Grows with every change to the session. Of two replies, the one with the higher version is newer. */
  version: number;
  /** Changes only when something else in this caller's turn does. Pass it as `after` to wait for that. */
  cursor: string;
  /** Null in the lobby and after the end. */
  phase: string | null;
  /** Names this opening of the phase. Send it with your move, which then never lands in a later one. */
  step: string | null;
  you: You;
  /** Whose moves are open. `host` stands for the host, as referee. */
  waiting_for: Array<string>;
  /** Null in a pause, and where there is no limit. Count down to it from `server_time`. */
  deadline: string | null;
  server_time: string;
  /** Exactly the types that this caller may submit now. */
  actions: Array<"choose" | "clues" | "ask_another" | "rule" | "guess" | "pass" | "accept" | "ready">;
  /** The session that followed this one, or in a lesson the one to move to now. The same token plays there. */
  rematch: string | null;
  view: OneWordView;
  /** Only with `text=true`: the turn as plain text in the session's language, for a language model. Its three paragraphs are the rules, the situation, and the moves on offer. */
  text?: string | null;
};

/** What a caller sees of `one-word`. */
export type OneWordView = ChooseView | EaselsHiddenView | GuessView | LobbyView | OneWordOverView | OneWordPausedView | RevealView | WriterChooseView | WriterCluesView | WriterGuessView | WriterReviewView;

/** The owner looks into their bowl to take an object out. */
export type OwnerHideView = {
  round: number;
  owner: string;
  kind: "owner_hide";
  bowl: Array<TableObject>;
};

/** A pack. Its content is in the field that `kind` names. */
export type Pack = {
  /** Whoever knows it can deal from the pack, unless the pack is a key's. Keep it from players. */
  id: string;
  /** Known values: `words`, `questions`, `objects`. */
  kind: "words" | "questions" | "objects";
  language: string;
  title: string;
  /** The number of its words, questions or objects. */
  size: number;
  created_at: string;
  /** It rises with each edit. Send it back when you edit the pack. Default: `1`. */
  version?: number;
  words?: Array<string> | null;
  questions?: Array<Question> | null;
  objects?: Array<PackObject> | null;
};

/** A new pack. */
export type PackCreate = ObjectsPackCreate | QuestionsPackCreate | WordsPackCreate;

/** A new pack, with the token that reads, edits and deletes it. The token is shown only here. */
export type PackCreated = {
  /** Whoever knows it can deal from the pack, unless the pack is a key's. Keep it from players. */
  id: string;
  /** Known values: `words`, `questions`, `objects`. */
  kind: "words" | "questions" | "objects";
  language: string;
  title: string;
  /** The number of its words, questions or objects. */
  size: number;
  created_at: string;
  /** It rises with each edit. Send it back when you edit the pack. Default: `1`. */
  version?: number;
  words?: Array<string> | null;
  questions?: Array<Question> | null;
  objects?: Array<PackObject> | null;
  pack_token: string;
};

/** An object for the memory game. */
export type PackObject = {
  name: string;
  /** Each is worth a point when it is written with the object. */
  traits?: Array<string>;
  /** Other names that count. */
  aliases?: Array<string>;
  /** The `url` that `POST /v1/media` gave, or the address of a picture that is kept elsewhere. */
  image?: string | null;
};

/** The guesser gives up this card alone. */
export type Pass = {
  type: "pass";
};

/** A clue of a finished turn. */
export type PastClue = {
  player_id: string;
  word: string;
  cancelled: boolean;
};

/** A finished turn. */
export type PastTurn = {
  guesser: string;
  word: string;
  clues: Array<PastClue>;
  guess: string | null;
  /** Known values: `right`, `wrong`, `pass`. */
  outcome: "right" | "wrong" | "pass";
};

/** The clocks are stopped, so whatever is shown against one is hidden. */
export type PausedView = {
  kind: "paused";
};

/** All grab objects from the table. */
export type PickView = {
  kind: "pick";
  table: Array<TableObject>;
  /** The caller's own. */
  bowl: Array<TableObject>;
  /** How many more this caller has to take. */
  needed: number;
};

/** A table that starting the lesson would form. */
export type PlannedTable = {
  /** How many pupils would sit there. */
  pupils: number;
  /** How many house bots would fill it up to the game's minimum. */
  bots: number;
};

/** A player or a spectator. */
export type Player = {
  player_id: string;
  name: string;
  /** The house bot that plays this seat, or null for a person or an outside program. */
  bot: string | null;
  /** They left or were kicked. Their row stays in the scores. */
  left: boolean;
  /** For the host and this player alone. */
  time_factor?: number | null;
  /** True where only the host may change the name, and otherwise absent. For the host and this player alone. */
  name_locked?: boolean | null;
  /** For the host alone. */
  external_id?: string | null;
  /** For the host alone. */
  settings?: Record<string, unknown> | null;
  /** When they were last seen, to within about 15 seconds, or null if never. For the host's `GET` of one session. */
  last_seen_at?: string | null;
};

/** Someone for the host to seat. */
export type PlayerCreate = {
  name: string;
  /** Their id in your own system. Only the host sees it. */
  external_id?: string | null;
  /** The id of one of the game's house bots, which will play this seat. */
  bot?: string | null;
};

/** An error, as in RFC 9457. With a status below 500, nothing was changed. */
export type Problem = {
  type: string;
  title: string;
  status: number;
  /** Stable: branch on this. */
  code: string;
  /** The stable name of the rule that was broken, finer than `code`. With `errors`, it is the first one's. Expect new ones. */
  reason?: string;
  /** The values in `detail`, by name: strings, numbers and lists of them. */
  params?: Record<string, unknown>;
  /** What went wrong, and what to do, in the language of `Accept-Language`. */
  detail: string;
  /** Where the fault lies in particular fields. */
  errors?: Array<FieldError> | null;
};

/** How far the class is. */
export type Progress = {
  seated: number;
  playing: number;
  done: number;
  absent: number;
};

/** A multiple-choice question with one right option. Formulas are LaTeX, between `\(` and `\)` or two `$$`. */
export type Question = {
  text: string;
  /** Four is the rule. With more, the right one and three others are dealt. */
  options: Array<string>;
  /** The index of the right option, from 0. */
  answer: number;
  /** Never shuffle the options, as for "all of the above". Default: `false`. */
  keep_order?: boolean;
  /** Names the question in results. The server gives one where there is none. Send it back with an edit. */
  id?: string | null;
  /** Why the answer is right. It is shown only where the answer is. */
  explanation?: string | null;
  /** The `url` that `POST /v1/media` gave. */
  image?: string | null;
  /** What the picture shows, for those who cannot see it. It must not give the answer away. */
  image_alt?: string | null;
  /** Topics, by which the option `tags` picks questions. Case does not count. No turn shows them. */
  tags?: Array<string>;
};

/** One of the player's questions. */
export type QuestionView = {
  kind: "question";
  question: AskedQuestion;
};

/** A new pack of questions. By default a session needs five or more. */
export type QuestionsPackCreate = {
  kind: "questions";
  questions: Array<Question>;
  /** Any language, as a tag such as `fr` or `pt-BR`. A session in any of the server's languages can use it. Default: `"en"`. */
  language?: string;
  /** Default: `"Untitled"`. */
  title?: string;
};

/** I am done here. The phase ends once all whom it waits for have said so. */
export type Ready = {
  type: "ready";
};

/** The bowl is covered, and the others write what they remember. */
export type RecallView = {
  round: number;
  owner: string;
  kind: "recall";
  /** The caller's own draft, until it is sealed. */
  draft: string | null;
  revision: number | null;
};

/** A question, a bowl or a card, and how the players did on it. */
export type ResultColumn = {
  key: string;
  title: string;
  right_answer: string | null;
  /** For a question: its `id` in its pack, which is the same in every session, while `key` is not. */
  question_id: string | null;
  explanation: string | null;
  image: string | null;
  image_alt: string | null;
  tags: Array<string>;
  /** How many were asked. Where answers are right or wrong, how many were marked so. */
  asked: number;
  /** How many were right. Null where answers only earn points. */
  right: number | null;
  unanswered: number;
  mean_points: number | null;
  /** The wrong answer that drew most, or several in a tie. Empty where nobody gave a wrong one. */
  top_wrong: Array<string>;
  top_wrong_count: number;
};

/** The player's turn is over, and the right answers are shown. It is also their view after the end. */
export type ResultView = {
  sample: Card;
  hand: Array<HandCard>;
  kind: "result";
  answers: Array<AnsweredQuestion>;
};

/** All see the word, every clue and the outcome, which counts when this phase ends. */
export type RevealView = {
  guesser: string;
  /** The cards in the pile, not counting the one in play. */
  cards_left: number;
  score: number;
  clues_needed: number;
  history: Array<PastTurn>;
  kind: "reveal";
  word: string;
  clues: Array<JudgedClue>;
  guess: string | null;
  /** Known values: `right`, `wrong`, `pass`. */
  outcome: "right" | "wrong" | "pass";
  accepted_by: Array<string>;
  /** How many people must `accept` a wrong guess. Null where none may, since all the writers are house bots. */
  votes_needed: number | null;
};

/** All bowls and notes of round 1, marked entry by entry. */
export type ReviewView = {
  kind: "review";
  round: number;
  referee: string;
  bowls: Array<Bowl>;
  notes: Array<MarkedNote>;
  winners: Array<string>;
};

/** A class list that was read from a file. */
export type Roster = {
  /** Send them as the `players` of a new lesson. */
  players: Array<LessonPlayerCreate>;
  /** What to check, in the language of `Accept-Language`. */
  warnings: Array<string>;
  /** The same warnings, in the same order, each with its reason. */
  warning_details: Array<Explanation>;
};

/** Another round of a lesson, at new tables. */
export type RoundCreate = {
  /** Whom to seat: the pupils who are `present`, or `all`. The default is `present`, and in homework `all`. */
  seat?: "present" | "all" | null;
  /** When this round closes. If it is left out, the lesson keeps a closing time that is still ahead. */
  closes_at?: string | null;
};

/** A writer overrules the judge on one clue. */
export type Rule = {
  type: "rule";
  clue_id: string;
  cancelled: boolean;
};

/** The scoreboard of any game. */
export type Scores = BowlMemoryScores | OneWordScores | SuitQuizScores;

/** A seat, with the token that plays it. */
export type SeatGrant = {
  session_id: string;
  player_id: string;
  name: string;
  /** It is shown only here. Null for a house bot, and for a pupil who is to claim their seat. */
  token: string | null;
  /** Opens the web client in this seat. The token is in its fragment. */
  play_url: string | null;
  lesson_id: string | null;
  /** In a lesson: whether they play now, watch a table, or wait for one. Otherwise null. */
  placement: "play" | "watch" | "wait" | null;
};

/** A seat's settings, in a game that has any. Null takes one back to the session's. */
export type SeatSettings = unknown;

/** A session of any game. Expect new games. */
export type Session = BowlMemorySession | OneWordSession | SuitQuizSession;

/** A new session of any game. */
export type SessionCreate = BowlMemorySessionCreate | OneWordSessionCreate | SuitQuizSessionCreate;

/** A new session, with its tokens. They are shown only here. */
export type SessionCreated = {
  session: Session;
  host_token: string;
  /** Opens the web client as the host. */
  host_url: string;
  /** One for each of `players`, in their order. */
  seats: Array<SeatGrant>;
};

/** What is left in the bowl, in a new order. */
export type ShowRestView = {
  round: number;
  owner: string;
  kind: "show_rest";
  objects: Array<TableObject>;
};

/** A bowl is tipped out for all. */
export type ShowView = {
  round: number;
  owner: string;
  kind: "show";
  objects: Array<TableObject>;
};

/** The referee makes two entries of one, and marks the second. It needs the option `referee_tools`. */
export type SplitEntry = {
  type: "split_entry";
  entry_id: string;
  /** How many code points of the text stay in the first entry, which keeps its id and its mark. */
  at: number;
  /** What the rest names, or null for nothing in the bowl. */
  object_id: string | null;
  traits?: Array<string>;
};

/** Keep this hand. */
export type Stand = {
  type: "stand";
};

/** A move of `suit-quiz`. */
export type SuitQuizAction = AnswerQuestion | Ready | Stand | Swap;

/** A class that plays at many tables. A pupil is shown only their own row and their own tables. This is its shape for `suit-quiz`. */
export type SuitQuizLesson = {
  id: string;
  game: "suit-quiz";
  title: string | null;
  language: string;
  /** Known values: `lobby`, `playing`, `paused`, `finished`. */
  status: "lobby" | "playing" | "paused" | "finished";
  /** The present round, counted from 1. It is 0 until the start. */
  round: number;
  /** What pupils type to join. Null once the host has finished the lesson, or it has closed. */
  code: string | null;
  /** Opens the web client with the code and its `invite` in the fragment. Null where `code` is. */
  join_url: string | null;
  /** The session in which pupils wait for a table. Its status is always `lobby`. */
  waiting_room_id: string;
  options: SuitQuizOptionsOutput;
  /** True where each pupil plays at their own pace and waits for nobody, as in the quiz with `pace` set to `together`. */
  self_paced: boolean;
  /** How many pupils sit at one table, as nearly as the class divides. */
  table_size: number;
  /** Whether the code admits pupils. Known values: `open`, `closed`. */
  joining: "open" | "closed";
  /** If true, the pupils whom the host enrols get no token. Each takes their seat once, by joining with the code and their name. */
  claiming: boolean;
  /** With `host`, only the host names pupils: whoever joins by the code gets a numbered name. Known values: `anyone`, `host`. */
  naming: "anyone" | "host";
  /** When the lesson starts by itself. Null if the host starts it. */
  opens_at: string | null;
  /** When the round closes. A lesson that has a closing time is homework. */
  closes_at: string | null;
  /** How many attempts a pupil has in each round, in a game that one can play alone. The host may give more. */
  attempts: number;
  /** Which of a pupil's attempts, over all rounds, gives their `percent`. Known values: `best`, `last`, `first`, `mean`. */
  grading: "best" | "last" | "first" | "mean";
  /** In order of joining. */
  players: Array<LessonPlayer>;
  /** The tables of every round, oldest first. */
  tables: Array<LessonTable>;
  /** Sentences for the host, in the language of `Accept-Language`. */
  warnings: Array<string>;
  /** The same warnings, in the same order, each with its reason. */
  warning_details: Array<Explanation>;
  created_at: string;
  /** When its settings, pupils, tables or grades last changed. */
  changed_at: string;
  /** When the round's last table ended, once the lesson is finished. */
  ended_at: string | null;
  /** For the host alone. */
  metadata?: Record<string, unknown> | null;
};

/** A new lesson. This is its shape for `suit-quiz`. */
export type SuitQuizLessonCreate = {
  game: "suit-quiz";
  title?: string | null;
  /** Default: `"en"`. */
  language?: "en" | "es" | "it" | "ro";
  /** The options of every table. What is left out is as in the game's `lesson_options`, or else as in a session. */
  options?: SuitQuizOptions;
  /** How many pupils sit at one table, as nearly as the class divides. By default, the game's `lesson_size`. */
  table_size?: number | null;
  /** Whether the code admits pupils. By default `closed` when `players` is given, and otherwise `open`. */
  joining?: "open" | "closed" | null;
  /** With `host`, only the host names pupils: whoever joins by the code gets a numbered name. Default: `"anyone"`. */
  naming?: "anyone" | "host";
  /** When the lesson starts by itself. Without it, the host starts it. */
  opens_at?: string | null;
  /** When the round closes. A lesson that has a closing time is homework. */
  closes_at?: string | null;
  /** How many attempts a pupil has in each round, in a game that one can play alone. The host may give more. Default: `1`. */
  attempts?: number;
  /** Which of a pupil's attempts, over all rounds, gives their `percent`. Default: `"best"`. */
  grading?: "best" | "last" | "first" | "mean";
  /** Any JSON of your own, up to 4 KB. Only the host sees it. */
  metadata?: Record<string, unknown>;
  /** The roster: the pupils to enrol now. Pupils of the same name are told apart by a number. */
  players?: Array<LessonPlayerCreate> | null;
  /** If true, the pupils whom the host enrols get no token. Each takes their seat once, by joining with the code and their name. Default: `false`. */
  claiming?: boolean;
};

/** The options of the quiz. The defaults are its table rules. */
export type SuitQuizOptions = {
  /** `random` makes the picks blind, and `cards` goes straight to the cards. Default: `"questions"`. */
  variant?: "questions" | "random" | "cards";
  /** One player after another, or all at once, each on their own clock. Default: `"turns"`. */
  pace?: "turns" | "together";
  /** The id of a pack of questions, or null for the built-in bank. */
  questions?: string | null;
  /** How many questions each player is asked. Default: `5`. */
  questions_per_turn?: number;
  /** Ask only those of `questions` that have one of these tags. A seat's own pack is used whole. */
  tags?: Array<string> | null;
  /** Default: `true`. */
  shuffle_options?: boolean;
  /** The swaps that each right answer earns, up to the 34 cards that are left in the deck. Default: `1`. */
  swaps_per_correct?: number;
  /** For the variant `cards`. Default: `5`. */
  swaps?: number;
  /** End only at `finish` or `closes_at`, and not when everyone seated has played. Default: `false`. */
  keep_open?: boolean;
  /** `private` shows a player their own row alone. Default: `"public"`. */
  scoreboard?: "public" | "private";
  timers?: SuitQuizTimers;
};

/** The options of the quiz. The defaults are its table rules. */
export type SuitQuizOptionsOutput = {
  /** `random` makes the picks blind, and `cards` goes straight to the cards. Default: `"questions"`. Known values: `questions`, `random`, `cards`. */
  variant?: "questions" | "random" | "cards";
  /** One player after another, or all at once, each on their own clock. Default: `"turns"`. Known values: `turns`, `together`. */
  pace?: "turns" | "together";
  /** The id of a pack of questions, or null for the built-in bank. */
  questions?: string | null;
  /** How many questions each player is asked. Default: `5`. */
  questions_per_turn?: number;
  /** Ask only those of `questions` that have one of these tags. A seat's own pack is used whole. */
  tags?: Array<string> | null;
  /** Default: `true`. */
  shuffle_options?: boolean;
  /** The swaps that each right answer earns, up to the 34 cards that are left in the deck. Default: `1`. */
  swaps_per_correct?: number;
  /** For the variant `cards`. Default: `5`. */
  swaps?: number;
  /** End only at `finish` or `closes_at`, and not when everyone seated has played. Default: `false`. */
  keep_open?: boolean;
  /** `private` shows a player their own row alone. Default: `"public"`. Known values: `public`, `private`. */
  scoreboard?: "public" | "private";
  timers?: SuitQuizTimers;
};

/** The game has ended, and this caller did not play. */
export type SuitQuizOverView = {
  kind: "over";
  progress: Progress;
};

/** One player's turn. Ranked by matches, then right answers, then unused question time. */
export type SuitQuizRow = {
  player_id: string;
  name: string;
  left: boolean;
  /** Equal results share a rank: 1, 1, 3. */
  rank: number;
  matches: number;
  correct: number;
  seconds_left: number;
};

/** The scoreboard of the quiz, best first. */
export type SuitQuizScores = {
  final: boolean;
  game: "suit-quiz";
  rows: Array<SuitQuizRow>;
};

/** A session of a game. This is its shape for `suit-quiz`. */
export type SuitQuizSession = {
  id: string;
  game: "suit-quiz";
  language: string;
  /** Known values: `lobby`, `playing`, `paused`, `finished`, `aborted`. */
  status: "lobby" | "playing" | "paused" | "finished" | "aborted";
  /** Grows with every change, as in a turn. */
  version: number;
  /** What players type to join. Null after the end. */
  code: string | null;
  /** Opens the web client with the code and its `invite` in the fragment. Null after the end. */
  join_url?: string | null;
  /** Whether the code admits players. Known values: `open`, `closed`. */
  joining: "open" | "closed";
  /** Whether the code admits spectators. Default: `"open"`. Known values: `open`, `closed`. */
  spectating?: "open" | "closed";
  /** Who may choose and change names. Default: `"anyone"`. Known values: `anyone`, `host`. */
  naming?: "anyone" | "host";
  /** Null where it is the host. */
  referee: string | null;
  /** All but the host see `custom` in place of a pack's id. */
  options: SuitQuizOptionsOutput;
  /** In order of joining. */
  players: Array<Player>;
  spectators: Array<Player>;
  /** The hex SHA-256 of the salt followed by the seed. Both are in the replay. */
  seed_hash: string;
  /** True where the host chose the seed, and so could know the deal. */
  seeded: boolean;
  rules_version: number;
  /** Sentences for the host, such as that questions will repeat, in the language of `Accept-Language`. */
  warnings: Array<string>;
  /** The same warnings, in the same order, each with its reason. Default: `[]`. */
  warning_details?: Array<Explanation>;
  created_at: string;
  closes_at: string | null;
  ended_at: string | null;
  /** Null until the end. */
  end_reason: "played" | "host" | "closed" | "idle" | "too_few_players" | null;
  /** The id of the session that followed this one. In a lesson it differs by reader, as in their turn. */
  rematch: string | null;
  /** The lesson whose table or waiting room this is. Otherwise null. */
  lesson_id?: string | null;
  /** For the host alone. */
  metadata?: Record<string, unknown> | null;
};

/** A new session. This is its shape for `suit-quiz`. */
export type SuitQuizSessionCreate = {
  game: "suit-quiz";
  /** Default: `"en"`. */
  language?: "en" | "es" | "it" | "ro";
  options?: SuitQuizOptions;
  /** Makes the deal repeatable, and sets `seeded` for all to see. */
  seed?: string | null;
  /** Whether the code admits players. By default `closed` when `players` is given, and otherwise `open`. */
  joining?: "open" | "closed" | null;
  /** Whether the code admits spectators. Default: `"open"`. */
  spectating?: "open" | "closed";
  /** With `host`, only the host names people: whoever joins by the code gets a numbered name, whatever they typed. Default: `"anyone"`. */
  naming?: "anyone" | "host";
  /** The session finishes then. Without it, it is aborted after an idle day. */
  closes_at?: string | null;
  /** Any JSON of your own, up to 4 KB. Only the host sees it. */
  metadata?: Record<string, unknown>;
  /** Seated in this order. Namesakes are told apart by a number. */
  players?: Array<PlayerCreate> | null;
};

/** Seconds for each phase, or null for no limit. */
export type SuitQuizTimers = {
  /** Default: `60`. */
  briefing?: number | null;
  /** Default: `30`. */
  question?: number | null;
  /** Default: `90`. */
  cards?: number | null;
  /** Default: `20`. */
  result?: number | null;
};

/** All that a client needs to draw the screen and to move. This is its shape for `suit-quiz`. */
export type SuitQuizTurn = {
  session_id: string;
  game: "suit-quiz";
  /** Known values: `lobby`, `playing`, `paused`, `finished`, `aborted`. */
  status: "lobby" | "playing" | "paused" | "finished" | "aborted";
  /** Grows with every change to the session. Of two replies, the one with the higher version is newer. */
  version: number;
  /** Changes only when something else in this caller's turn does. Pass it as `after` to wait for that. */
  cursor: string;
  /** Null in the lobby and after the end. */
  phase: string | null;
  /** Names this opening of the phase. Send it with your move, which then never lands in a later one. */
  step: string | null;
  you: You;
  /** Whose moves are open. `host` stands for the host, as referee. */
  waiting_for: Array<string>;
  /** Null in a pause, and where there is no limit. Count down to it from `server_time`. */
  deadline: string | null;
  server_time: string;
  /** Exactly the types that this caller may submit now. */
  actions: Array<"answer" | "swap" | "stand" | "ready">;
  /** The session that followed this one, or in a lesson the one to move to now. The same token plays there. */
  rematch: string | null;
  view: SuitQuizView;
  /** Only with `text=true`: the turn as plain text in the session's language, for a language model. Its three paragraphs are the rules, the situation, and the moves on offer. */
  text?: string | null;
};

/** What a caller sees of `suit-quiz`. */
export type SuitQuizView = AbsentView | BriefingView | CardsView | DoneView | LobbyView | SuitQuizOverView | PausedView | QuestionView | ResultView | WaitingView;

/** Discard one card for the top of the deck. */
export type Swap = {
  type: "swap";
  position: number;
};

/** A small object. */
export type TableObject = {
  id: string;
  name: string;
  traits: Array<string>;
  /** The address of its picture; a path is relative to this server. */
  image: string | null;
};

/** Grab objects from the table into your bowl. If one is gone, none is taken. */
export type Take = {
  type: "take";
  object_ids: Array<string>;
};

/** Take back an object that you brought. It needs the option `take_back`. */
export type TakeBack = {
  type: "take_back";
  object_id: string;
};

/** The cards won together, out of the option `cards`. */
export type Team = {
  score: number;
  /** The verdict on the score. With fewer than 13 cards, it goes by the share of them that was won. Known values: `perfect`, `celebrate`, `good`, `average`, `beginning`, `try_again`. */
  rating: "perfect" | "celebrate" | "good" | "average" | "beginning" | "try_again";
  /** The rating in the session's language. */
  rating_name: string;
  /** A sentence about it, in the session's language. */
  verdict: string;
};

/** What a watcher sees: the class's progress, and as much of the present turn as may be shown. */
export type WaitingView = {
  kind: "waiting";
  progress: Progress;
  /** Whose turn it is, where players take turns. */
  player: string | null;
  /** The phase that they are in. */
  stage: string | null;
  question: AskedQuestion | null;
  sample: Card | null;
  hand: Array<HandCard> | null;
  swaps_left: number | null;
  answers: Array<AnsweredQuestion> | null;
};

/** A new pack of 13 or more words. */
export type WordsPackCreate = {
  kind: "words";
  words: Array<string>;
  /** Default: `"en"`. */
  language?: "en" | "es" | "it" | "ro";
  /** Default: `"Untitled"`. */
  title?: string;
};

/** What you remember of the bowl, as free text. */
export type WriteNote = {
  type: "note";
  text: string;
  /** False saves a draft, which is sealed if the time runs out. Default: `true`. */
  final?: boolean;
  /** A draft replaces one with a lower revision, so drafts may arrive out of order. Default: `0`. */
  revision?: number;
};

/** The writers see the card while the guesser says a number. */
export type WriterChooseView = {
  guesser: string;
  /** The cards in the pile, not counting the one in play. */
  cards_left: number;
  score: number;
  clues_needed: number;
  history: Array<PastTurn>;
  kind: "writer_choose";
  numbers: Array<number>;
  card: Array<string>;
};

/** A writer sees the word, and their own clues once they are in. */
export type WriterCluesView = {
  guesser: string;
  /** The cards in the pile, not counting the one in play. */
  cards_left: number;
  score: number;
  clues_needed: number;
  history: Array<PastTurn>;
  card: Array<string>;
  number: number;
  word: string;
  kind: "writer_clues";
  own_clues: Array<string>;
};

/** The writers watch the guesser think about the clues that are left. */
export type WriterGuessView = {
  guesser: string;
  /** The cards in the pile, not counting the one in play. */
  cards_left: number;
  score: number;
  clues_needed: number;
  history: Array<PastTurn>;
  card: Array<string>;
  number: number;
  word: string;
  kind: "writer_guess";
  clues: Array<Clue>;
};

/** The writers compare their clues, and may overrule the judge. */
export type WriterReviewView = {
  guesser: string;
  /** The cards in the pile, not counting the one in play. */
  cards_left: number;
  score: number;
  clues_needed: number;
  history: Array<PastTurn>;
  card: Array<string>;
  number: number;
  word: string;
  kind: "writer_review";
  clues: Array<JudgedClue>;
};

/** The caller. */
export type You = {
  /** Null for the host. */
  player_id: string | null;
  /** Known values: `host`, `player`, `spectator`. */
  role: "host" | "player" | "spectator";
  name: string | null;
};
