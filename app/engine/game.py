"""The base class of a game: a set of pure functions over an immutable state."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, reduce
from operator import or_
from typing import Annotated, Any, ClassVar, Generic, NamedTuple, TypeVar

from msgspec import Struct
from pydantic import Field, TypeAdapter

from app.engine.bot import Bot
from app.engine.context import Context, OptionsT, PackRef, Scene
from app.engine.measures import RoleMeasure
from app.engine.model import Input, Model, Record
from app.engine.narration import Narrator
from app.engine.seats import PlayerId
from app.engine.shapes import Action, Options, PausedView, Results, Scores
from app.engine.turn_text import TurnWriter
from app.engine.vocabulary import Vocabulary

StateT = TypeVar("StateT", bound=Record)
ActionT = TypeVar("ActionT", bound=Action)
ERASED = "[erased]"


class Step(Struct, frozen=True):
    """One opening of a phase, as one caller meets it.

    Each player in `waiting` has until `since` plus the `timer` of that name, times their time factor.
    Then the engine makes their default move.
    """

    phase: str
    key: str
    since: int
    waiting: tuple[PlayerId, ...]
    timer: str | None
    ready: tuple[PlayerId, ...] = ()  # those for whom another `ready` is harmless


class Share(NamedTuple):
    """How many of a pack's items one table of a lesson must have, and how many it can use before any repeats."""

    needs: int
    uses: int


def one_of(models: Sequence[type], discriminator: str) -> Any:
    """Return the union of the models, told apart by one field."""
    if len(models) == 1:
        return models[0]
    return Annotated[reduce(or_, models), Field(discriminator=discriminator)]


class Game(ABC, Generic[StateT, OptionsT, ActionT]):
    """The rules of one game. A subclass names its types, and its methods are pure functions of the state."""

    id: ClassVar[str]
    title: ClassVar[str]
    rules: ClassVar[str]
    min_players: ClassVar[int]
    max_players: ClassVar[int]
    state_type: ClassVar[type[Record]]
    options_type: ClassVar[type[Options]]
    action_types: ClassVar[Sequence[type[Action]]]
    view_types: ClassVar[Sequence[type[Model]]]
    scores_type: ClassVar[type[Scores]]
    measure: ClassVar[str]
    """The figure that a match averages: a field of a score row, or `team.FIELD`."""

    package: ClassVar[str | None] = None
    """The package that holds the game's `text/`, `web/`, `sheet.html` and `secrets.py`. Usually `__package__`."""
    rules_version: ClassVar[int] = 1
    """Raise it with any new rule or option. An earlier release then declines a replay, and does not call it forged."""
    state_format: ClassVar[int] = 1
    part_type: ClassVar[type[Record] | None] = None
    """The type of one player's own part, where the state has a dict of them in `parts`. Each is a row."""
    settings_type: ClassVar[type[Input] | None] = None
    bots: ClassVar[Mapping[str, Bot]] = {}
    match_options: ClassVar[Mapping[str, Any]] = {}
    """Options that every match has, and its creator cannot change. They switch off whatever hangs on who is quicker, or
    needs a person."""
    lesson_size: ClassVar[int] = 5
    """The players at one table of a lesson, unless the teacher says otherwise. It is kept within the game's range."""
    lesson_options: ClassVar[Mapping[str, Any]] = {}
    """Defaults for lessons, where they differ from the table rules."""
    attempt_options: ClassVar[Mapping[str, Any]] = {}
    """What replaces a lesson's options at one pupil's own table, such as a retake, to which no latecomer comes."""
    page_options: ClassVar[Mapping[str, Any]] = {}
    """The options that the set-up form of /play begins with, such as those that its web module knows and an older app
    may not."""
    match_defaults: ClassVar[Mapping[str, Any]] = {}
    """Defaults for the options of a new match. Unlike `match_options`, its creator may change them."""
    role_measures: ClassVar[Sequence[RoleMeasure]] = ()
    """What a match reports of each player beside `measure`."""
    cooperative: ClassVar[bool] = False
    has_referee: ClassVar[bool] = False
    seats_late: ClassVar[bool] = False
    drops_idle_latecomers: ClassVar[bool] = False
    """Drop from `roster.players` whoever joins late by the code and leaves without a move. `remove` must cope."""
    replay_for_players: ClassVar[bool] = True
    error_codes: ClassVar[Sequence[str]] = ()
    """The code of each `Conflict` that the rules raise. The contract lists them."""
    known_as: ClassVar[str | None] = None
    """The heading of those codes in the contract. By default, the title."""
    turn_example: ClassVar[Mapping[str, Any]] = {}
    """The `phase`, `actions` and `view` of the contract's example of a turn, as `example` takes them."""
    narrator: ClassVar[Narrator] = Narrator()
    """Puts the game into words for `parlour demo`."""
    turn_writer: ClassVar[TurnWriter] = TurnWriter()
    """Puts a turn into plain text, for language models."""

    @abstractmethod
    def setup(self, ctx: Context[OptionsT]) -> StateT: ...

    @abstractmethod
    def step(self, state: StateT, viewer: PlayerId, scene: Scene[OptionsT]) -> Step:
        """Give the open step. It is shown to the viewer, so it may differ by viewer to keep a secret."""

    @abstractmethod
    def actions(self, state: StateT, actor: PlayerId, scene: Scene[OptionsT]) -> tuple[str, ...]:
        """List the action types that an actor may submit. It is asked only about those whom the step waits for."""

    @abstractmethod
    def apply(self, state: StateT, actor: PlayerId, action: ActionT, ctx: Context[OptionsT]) -> StateT:
        """Make a move of a type that `actions` allows. Return the same state for one that changes nothing."""

    @abstractmethod
    def expire(self, state: StateT, actor: PlayerId, ctx: Context[OptionsT]) -> StateT:
        """Make the default move of someone whom the step waits for."""

    @abstractmethod
    def is_over(self, state: StateT, scene: Scene[OptionsT]) -> bool: ...

    @abstractmethod
    def view(self, state: StateT, viewer: PlayerId, scene: Scene[OptionsT]) -> Model:
        """Build up what this viewer may see. The host sees what a spectator does."""

    @abstractmethod
    def scores(
        self, state: StateT, viewer: PlayerId, scene: Scene[OptionsT], names: Mapping[PlayerId, str]
    ) -> Scores: ...

    @abstractmethod
    def results(self, state: StateT, scene: Scene[OptionsT], names: Mapping[PlayerId, str]) -> Results:
        """Report grades and answers, for the host. The engine marks those who left or never moved."""

    def packs(self, options: OptionsT, settings: Mapping[str, Any] | None = None) -> Sequence[PackRef]:
        """List the content needed by a session, or by a seat with these settings."""
        return ()

    def warnings(self, scene: Scene[OptionsT]) -> Sequence[str]:
        """List what the host should know of this set-up. A `Message` has a reason, and so can be translated."""
        return []

    def share(self, pack: PackRef, options: OptionsT, players: int) -> Share | None:
        """Say how much of a pack a lesson's table or a rematch is dealt. With None, each gets all of it."""
        return None

    def seen(self, state: StateT, player: PlayerId, scene: Scene[OptionsT]) -> Iterable[object]:
        """List the words, questions or objects that a player has met. Later deals avoid them."""
        return ()

    def glimpsed(self, state: StateT, ctx: Context[OptionsT]) -> Iterable[object]:
        """List the items that were on show without being played. A rematch avoids them too, though less."""
        return ()

    def offered(self, state: StateT, player: PlayerId, scene: Scene[OptionsT]) -> float | None:
        """Give the points that a player could have won before the game was ended early. None means all `out_of`."""
        return None

    def bot_packs(self, options: OptionsT) -> Sequence[PackRef]:
        """List those of `packs` that the bots may read. Name none that holds an answer key."""
        return ()

    def known_to_bots(self, pack: Any, vocabulary: Vocabulary) -> int:
        """Say how much of one of `bot_packs` the bots can play with, in percent. If it is little, the lobby warns."""
        return 100

    def prepare(self, vocabulary: Vocabulary) -> None:
        """Build what the bots cache about a language. It runs in a thread, where a slow first move would not."""

    def apart(self, options: OptionsT) -> bool:
        """Tell whether each player has a step of their own, and sees nothing of another's part."""
        return False

    def seat_changed(self, state: StateT, player: PlayerId, ctx: Context[OptionsT]) -> StateT:
        """Update the state for a player who was seated late, or given settings."""
        return state

    def readmit(self, state: StateT, player: PlayerId, ctx: Context[OptionsT]) -> StateT | None:
        """Call again a player whom the rules have marked absent. Give None for any other."""
        return None

    def remove(self, state: StateT, player: PlayerId, ctx: Context[OptionsT]) -> StateT:
        """Update the state for a player who has left. From here on the engine makes their default moves."""
        return state

    def can_go_on(self, scene: Scene[OptionsT]) -> bool:
        return len(scene.roster.active) >= self.min_players

    def finish(self, state: StateT, ctx: Context[OptionsT]) -> StateT:
        """Settle what is open when the game is ended early."""
        return state

    def paused_view(self, state: StateT, scene: Scene[OptionsT]) -> Model:
        return PausedView()

    def is_public(self, action: ActionT, options: OptionsT) -> bool:
        """Tell whether the event log may say that this move was made."""
        return True

    def redact(self, action: ActionT) -> ActionT:
        """Return the action with `ERASED` in place of whatever the player wrote."""
        return action

    def upgrade(self, stored: Any, from_format: int, *, is_part: bool) -> Any:
        """Rewrite the JSON of a state, or of a part, from one `state_format` to the next."""
        raise NotImplementedError(f"{self.id} has no upgrade from state format {from_format}.")

    @property
    def table_size_for_lessons(self) -> int:
        return min(max(self.lesson_size, self.min_players), self.max_players)

    @cached_property
    def action_adapter(self) -> TypeAdapter[ActionT]:
        return TypeAdapter(one_of(self.action_types, "type"))


AnyGame = Game[Any, Any, Any]
