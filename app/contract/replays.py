"""Replays. In the OpenAPI document `Replay` is a union, with each game's own options, actions and scores."""

from typing import Any, Literal

from pydantic import SkipValidation

from app.content.packs import Catalogue, Objects, Phrases, Questions, Words
from app.contract import samples
from app.contract.common import Sparse
from app.contract.sessions import Player
from app.contract.times import Timestamp
from app.engine.commands import EndReason
from app.engine.examples import example
from app.engine.judge import ClueFault, Likeness
from app.engine.model import Model
from app.engine.seats import PlayerId

REPLAY_FORMAT = 1


class ReplayContent(Model):
    """A pack, as it stood when the session was dealt from it."""

    model_config = example(pack_id=samples.PACK_ID, digest=samples.DIGEST, pack=Questions)

    pack_id: str | None
    """Null for built-in content. All but the host see a stand-in, such as `custom`."""
    digest: str
    """The digest of `pack`."""
    # It is checked against its digest before it is read, so that tampering is called that.
    pack: SkipValidation[Words | Questions | Objects | Catalogue | Phrases]


class LikenessVerdict(Model):
    """Whether two clues, or a guess and the word, were judged the same."""

    model_config = example(same=True, sure=True, reason="inflection")

    same: bool
    sure: bool
    reason: Likeness


class ValidityVerdict(Sparse):
    """Whether a clue was judged invalid."""

    model_config = example(sure=True)

    invalid: bool
    sure: bool
    reason: ClueFault | None = None


class EntryVerdict(Sparse):
    """One entry of a note, as it was marked."""

    model_config = example(text="green button")

    text: str
    thing: int | None = None
    """The place in the bowl of the object that it names."""
    traits: list[str] | None = None


class ReplayMove(Sparse):
    """Something that changed the game: a player's move, a timeout or a command of the host."""

    model_config = example(type="start", verdicts=[], check=samples.DIGEST)

    seq: int
    """Counts from 1, with no gaps."""
    at: Timestamp
    type: str
    """`submit`, `timeout`, `skip`, `join`, `leave`, `time_factor`, `settings`, `referee`, `start`, `pause`, `resume`,
    `finish` or `abort`; or `rewind`, where the server's clock was set back. Expect new ones."""
    player_id: PlayerId | None = None
    step: str | None = None
    """For `submit` and `skip`."""
    action: Any = None
    players: list[PlayerId] | None = None
    """For `timeout`: whose time ran out."""
    role: Literal["player", "spectator"] | None = None
    """For `join`."""
    bot: str | None = None
    """For `join`."""
    provisional: bool | None = None
    """For `join`: a latecomer, who gets no row if they leave without a move."""
    time_factor: float | None = None
    settings: dict[str, Any] | None = None
    reason: EndReason | None = None
    """For `finish` and `abort`."""
    verdicts: SkipValidation[list[LikenessVerdict | ValidityVerdict | list[EntryVerdict] | int | None]]
    """The judge's answers, in the order asked. A number is the place in a bowl of the object that a guess names."""
    check: str
    """The digest of the check before it, and of this move's other fields."""


class ReplayChecks(Model):
    """Digests of the parts of a replay, so that a change can be traced to its part."""

    model_config = example(
        deal=samples.DIGEST,
        session=samples.DIGEST,
        options=samples.DIGEST,
        players=samples.DIGEST,
        scores=samples.DIGEST,
    )

    deal: str
    """Of the seed and the content, and nothing else."""
    session: str
    options: str
    players: str
    scores: str


class Replay(Sparse):
    """All of a game that is over, secrets too. `parlour verify` checks it offline."""

    model_config = example(
        session_id=samples.SESSION_ID,
        language="en",
        seed="friday",
        salt="4f6d2c0b9e8a47d1b3c5a7e9f1028364",
        seed_hash=samples.DIGEST,
        seeded=True,
    )

    format: int
    """The version of this shape, and of its digests."""
    session_id: str
    game: str
    rules_version: int
    language: str
    status: Literal["finished", "aborted"]
    end_reason: EndReason
    seed: str
    salt: str
    """Always 32 hex digits."""
    seed_hash: str
    """The hex SHA-256 of the salt followed by the seed. It was public from the start."""
    seeded: bool
    """True where the host chose the seed, and so could know the deal."""
    options: dict[str, Any]
    content: list[ReplayContent]
    players: list[Player]
    moves: list[ReplayMove]
    scores: dict[str, Any]
    checks: ReplayChecks
    metadata: dict[str, Any] | None = None
    """For the host alone."""
