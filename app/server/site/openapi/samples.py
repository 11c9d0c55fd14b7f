"""The values that examples are put together from. They tell one story, and each could be a real reply."""

from typing import Any, NamedTuple


class Like(NamedTuple):
    """The example of another shape."""

    shape: str


def _each(shapes: tuple[str, ...], fields: dict[str, Any]) -> dict[str, dict[str, Any]]:
    return dict.fromkeys(shapes, fields)


_SESSION = "ses_1a2b3c4d5e6f708192a3b4c5d6e7f80912a"
_PACK = "pak_1a2b3c4d5e6c1d2e3f405162738495a6b7c"
_OBJECT = "9c41e07b52aa"
_HASH = "5f1d0c9a7be24e63" * 4
_TICKET = "7be24e635f1d0c9a" * 4
_LARGEST = "Which planet is the largest?"
_WORDS = """anchor apple arrow badge bakery balloon barrel beach bell bicycle blanket bread bridge broom button cactus
camel candle castle cave cherry clock cloud compass crown desert drum eagle feather forest fountain garden glove hammer
harbour honey island kettle kite ladder lemon lighthouse magnet mirror moon needle ocean otter pencil piano pillow
pirate rainbow river rocket saddle shadow snail spoon tent tiger tower umbrella violin whistle"""

BY_FIELD: dict[str, Any] = {
    "session_id": _SESSION,
    "pack_id": _PACK,
    **dict.fromkeys(("player_id", "player", "waiting_for", "winners"), "p2"),
    **dict.fromkeys(("owner", "guesser"), "p1"),
    "referee": "host",
    "accepted_by": [],
    "name": "Ana",
    "role": "player",
    "external_id": "pupil-1042",
    "language": "en",
    "languages": ["en", "es", "it", "ro"],
    "token": "seat_EXAMPLE",
    "host_token": "seat_HOST_EXAMPLE",
    "pack_token": "pack_EXAMPLE",
    "match_token": "match_EXAMPLE",
    "play_url": "https://parlour.example/play#token=seat_EXAMPLE",
    "host_url": "https://parlour.example/play#token=seat_HOST_EXAMPLE",
    "url": "https://school.example/parlour",
    "code": "HK7M3X",
    "step": "s17",
    "cursor": _HASH[:16],
    "version": 17,
    "seed": "friday",
    "salt": "4f6d2c0b9e8a47d1b3c5a7e9f1028364",
    **dict.fromkeys(("seed_hash", "digest", "check"), _HASH),
    **dict.fromkeys(("next", "rematch", "bot", "closes_at", "ended_at", "end_reason", "forfeited_in_game"), None),
    **dict.fromkeys(("final", "sure", "same", "right", "enabled", "matches"), True),
    "warnings": [],
    "deadline": "2030-01-31T10:00:42.000Z",
    "next_attempt_at": "2030-01-31T10:05:12.345Z",
    # one-word
    **dict.fromkeys(("word", "guess"), "lighthouse"),
    **dict.fromkeys(("words", "own_clues"), "beacon"),
    "card": ["lighthouse", "pencil", "otter", "violin", "bread"],
    "numbers": [1, 2, 3, 4, 5],
    "cards_left": 11,
    "clue_id": "c1",
    "pairs": [["mouse", "mice"]],
    # bowl-memory
    "text": "green button",
    "draft": "green button, small key",
    "traits": ["green", "small"],
    **dict.fromkeys(("object_id", "object_ids"), _OBJECT),
    "entry_id": "p2.p1.1",
    "guess_id": "p2.p1",
    "needed": 11,
    # suit-quiz
    "options": ["Venus", "Mars", "Jupiter", "Saturn"],
    **dict.fromkeys(("answer", "chosen", "option"), 2),
    "title": "The solar system",
    "image": "/v1/pictures/cards/oros-1.svg",
    "grade": 4,
    "out_of": 5,
}
_PLAYING = {"status": "playing"}
_QUESTIONS_PACK = {"id": _PACK, "kind": "questions", "questions": [Like("Question")]}
# Where a field means something else in one shape. `*Name` stands for each game's own shape of that name.
BY_SHAPE: dict[str, dict[str, Any]] = {
    "Problem": {
        "type": "about:blank",
        "title": "Conflict",
        "status": 409,
        "code": "step_closed",
        "detail": "That step has closed. Read your turn for the present one.",
    },
    "ImportProblem": {
        "type": "about:blank",
        "title": "Unprocessable Content",
        "status": 422,
        "code": "invalid_request",
        "detail": "No question in the file can be used. Line 7: Several options are marked as right.",
        "skipped": [Like("Skipped")],
    },
    "FieldError": {"field": "action.words", "message": "A clue is one word."},
    "GameInfo": {
        "id": "one-word",
        "title": "One Word",
        "rules": "One player guesses a word from the others' one-word clues.",
        "min_players": 3,
        "max_players": 12,
        "cooperative": True,
        "settings_schema": None,
    },
    "BotInfo": {"id": "random", "description": "Makes any legal move."},
    "LikenessVerdict": {"reason": "inflection"},
    "Verdict": {"reason": "inflection", "explanation": "They are forms of one word."},
    "*SessionCreate": {"players": [{"name": "Ana"}, {"name": "Bruno"}, {"name": "Robin", "bot": "skilled"}]},
    "*Session": {"id": _SESSION, "referee": None, "spectators": []},
    "SessionUpdate": {"joining": "closed"},
    "PlayerUpdate": {"time_factor": 1.5},
    "Event": {"type": "moved", "player_id": "p2", "action": "ready"},
    "StreamTicket": {"ticket": _TICKET, "url": f"/v1/sessions/{_SESSION}/turn/stream?ticket={_TICKET}"},
    "*Replay": {"end_reason": "played", "seeded": True},
    "*ReplayMove": {"type": "start", "verdicts": []},
    "ReplayChecks": dict.fromkeys(("deal", "session", "options", "players", "scores"), _HASH),
    "ReplayContent": {"pack": Like("Questions")},
    # Packs
    **_each(("Words", "WordsPackCreate"), {"words": _WORDS.split()}),
    "PackSummary": {"id": _PACK, "kind": "questions"},
    **dict.fromkeys(("Pack", "PackCreated", "PackImported"), _QUESTIONS_PACK),
    "PackPreview": {"kind": "questions", "questions": [Like("Question")]},
    "Skipped": {"line": 7, "code": "several_answers", "reason": "Several options are marked as right."},
    "PackObject": {"name": "button", "traits": ["green", "small"]},
    "CatalogueObject": {"key": "button", "name": "button"},
    "CatalogueTrait": {"key": "green", "text": "green"},
    "Phrases": {"topics": {"suits": {"oros": "coins"}}},
    # Results
    "SessionResults": {"status": "finished", "ended_at": "2030-01-31T10:25:00.000Z"},
    "ResultRow": {"status": "completed"},
    "ResultColumn": {
        "key": "q1",
        "title": _LARGEST,
        "right_answer": "Jupiter",
        "asked": 20,
        "right": 15,
        "mean_points": 0.75,
        "top_wrong_count": 3,
    },
    "Answer": {"column": "q1", "given": "Jupiter"},
    "GradeDelivery": {"detail": "The gradebook answered 503."},
    **_each(("Webhook", "WebhookCreated"), {"id": "whk_1a2b3c4d5e6a0b1c2d3e4f5061728394a5b"}),
    "WebhookUpdate": {"enabled": False},
    "WebhookDelivery": {"id": "msg_EXAMPLE", "type": "player.finished"},
    # Matches
    "*MatchCreate": {"games": 6, "players": [{"name": "Mine"}, {"bot": "skilled"}]},
    "OneWordMatchCreate": {"games": 6, "players": [{"name": "Mine"}, {"bot": "skilled"}, {"bot": "skilled"}]},
    "*Match": {
        "id": "mat_1a2b3c4d5e6b1c2d3e4f5061728394a5b6c",
        **_PLAYING,
        "games": 6,
        "move_limit": 30,
        "options": {},
    },
    "MatchPlayerCreate": {"bot": "skilled"},
    "MatchAgentToken": {"token": "agent_EXAMPLE"},
    "MatchTurns": _PLAYING,
    "MatchMove": {"type": "submit", "player_id": "p2", "name": "Ana", "action": {"type": "ready"}},
    "MatchEstimate": {"mean": 31.5, "low": 27.2, "high": 35.8},
    "MatchRating": {"mu": 28, "sigma": 7, "ordinal": 7},
    "MatchStanding": {"played": 6, "wins": 4, "figures": {"total": 31.5}, "aborted": 0},
    "MatchStandings": {
        "game": "bowl-memory",
        "measure": "total",
        "games": 6,
        "finished": 6,
        "aborted": 0,
        "team": None,
    },
    # bowl-memory
    "BowlMemoryTurn": {**_PLAYING, "phase": "show", "actions": ["ready"], "view": Like("ShowView")},
    "BowlMemoryRow": {"round1": 17, "round2": 10, "total": 27},
    "TableObject": {"id": _OBJECT, "name": "button", "image": "/v1/pictures/objects/button_green_small.svg"},
    "MarkedEntry": {"id": "p2.p1.1", "traits": ["green"], "points": 2},
    "MarkedNote": {"points": 2},
    "MarkedGuess": {"id": "p2.p1"},
    "Amend": {"traits": ["green"]},
    **_each(("HideView", "OwnerHideView", "ShowRestView", "GuessMissingView", "FinalReviewView"), {"round": 2}),
    # one-word
    "OneWordTurn": {**_PLAYING, "phase": "clues", "actions": ["clues"], "view": Like("WriterCluesView")},
    "WriterCluesView": {"own_clues": []},
    "Clue": {"word": "beacon"},
    "PastClue": {"word": "stripes"},
    "PastTurn": {"guesser": "p4", "word": "tiger", "guess": "tiger"},
    "JudgedClue": {"id": "c1", "word": "beacon", "reason": None},
    "Team": {
        "score": 9,
        "rating": "good",
        "rating_name": "Good",
        "verdict": "A strong game: you know each other well.",
    },
    # suit-quiz
    "SuitQuizTurn": {**_PLAYING, "phase": "question", "actions": ["answer"], "view": Like("QuestionView")},
    "SuitQuizRow": {"matches": 3, "correct": 4, "seconds_left": 96.412},
    "SuitQuizSettings": {"swaps_per_correct": 2},
    **_each(("Card", "HandCard"), {"name": "ace of coins"}),
    **_each(("Question", "AskedQuestion", "AnsweredQuestion"), {"text": _LARGEST}),
    "Progress": {"seated": 20, "done": 12},
    "WaitingView": {"stage": "question", **dict.fromkeys(("sample", "hand", "swaps_left", "answers"))},
}
