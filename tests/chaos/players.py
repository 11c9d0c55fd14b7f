"""One table's people, who play a game over HTTP and write down all that they are told."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from random import Random

from app.games.registry import GAMES
from tests.chaos.network import GaveUp
from tests.chaos.records import Rename, Sent, SessionRecord, Sighting, Turn
from tests.chaos.screens import Screen
from tests.support.table import legal_move

_KINDS = (("one-word", 3, {}), ("suit-quiz", 5, {"pace": "together"}), ("bowl-memory", 2, {}), ("suit-quiz", 1, {}))
_PHASES = {game.id: list(game.options_type().timers.model_dump()) for game in GAMES}
_TOO_LATE = ("step_closed", "game_over", "object_taken")


class Witness:
    """Calls the routes of one session, and keeps its record."""

    _hurried = False

    def __init__(self, network, records):
        self._network, self._records = network, records

    def sit_at(self, session_id, game):
        self.path = f"/v1/sessions/{session_id}"
        self.record = self._records.sessions[session_id] = SessionRecord(game)
        return self

    def ask(self, random, method, path, token=None, body=None, refusals=()):
        """The reply, or None for one of the expected refusals."""
        asked, status, reply = self._network.call(random, method, path, token, body)
        if status >= 300:
            if reply.get("code") in refusals:
                return None
            raise GaveUp(f"{method} {path} got {status} {reply.get('code')}")
        self.saw(asked, reply)
        return reply

    def saw(self, asked, reply):
        if "version" in reply:
            self.record.sightings.append(Sighting(asked, time.monotonic(), reply["version"]))
        if "you" in reply:
            self.record.turns.add(Turn.of(reply))

    def screen(self, token, random):
        return Screen(self._network, self._records, self, token, Random(random.random()))

    def move(self, who, token, random):
        turn = self.ask(random, "GET", f"{self.path}/turn", token)
        if not turn["actions"]:
            return
        if self._hurried and random.random() < 0.2:
            time.sleep(random.uniform(0.8, 1.2))
        action = legal_move(turn)
        if "option" in action:
            action["option"] = random.randrange(len(turn["view"]["question"]["options"]))
        body = {"step": turn["step"], "action": action}
        reply = self.ask(random, "POST", f"{self.path}/submissions", token, body, _TOO_LATE)
        self.record.sent.append(Sent({"type": "submit", "player_id": who, **body}, reply is not None))
        self._records.happenings.append("moves acknowledged" if reply else "moves refused as too late")


class Party(Witness):
    """Every third has a house bot, and every fifth has timers of a second and people who miss them."""

    def __init__(self, network, records, seed, number, stopping):
        super().__init__(network, records)
        self._stopping = stopping
        self._seed = f"{seed} {number}"
        self._random = Random(self._seed)
        self._game, self._size, self._options = _KINDS[number % len(_KINDS)]
        self._has_bot, self._hurried = number % 3 == 0, number % 5 == 2
        self._over = threading.Event()

    def play(self):
        try:
            self._gather()
            tokens = [self._host, *(token for token, _ in self._players.values())]
            with ExitStack() as stack:
                self._screens = [stack.enter_context(self.screen(each, self._random)) for each in tokens[:2]]
                self._command("start")
                with ThreadPoolExecutor(len(self._players) + 1) as people:
                    watching = people.submit(self._watch)
                    try:
                        self._play_rounds(people)
                    finally:
                        self._over.set()
                    watching.result()
                self._catch_up()
            self.record.scores = self.ask(self._random, "GET", f"{self.path}/scores", self._host)
        except GaveUp as error:
            self._records.surprises.append(str(error))

    def _gather(self):
        random, options = self._random, dict(self._options)
        if self._hurried:
            options["timers"] = dict.fromkeys(_PHASES[self._game], 1)
        language = random.choice(["en", "en", "en", "es"])
        body = {"game": self._game, "language": language, "options": options, "seed": self._seed}
        created = self.ask(random, "POST", "/v1/sessions", body=body)
        session, self._host = created["session"], created["host_token"]
        self.sit_at(session["id"], self._game)
        self._players = {}
        for number in range(self._size + random.randrange(3)):
            seat = self.ask(random, "POST", "/v1/join", body={"code": session["code"], "name": f"Guest {number}"})
            self._players[seat["player_id"]] = (seat["token"], Random(f"{self._seed} {number}"))
            self.record.sent.append(Sent({"type": "join", "player_id": seat["player_id"]}, True))
        if self._has_bot:
            seat = self.ask(random, "POST", f"{self.path}/players", self._host, {"name": "Bot", "bot": "skilled"})
            self.record.bots.add(seat["player_id"])
            self.record.sent.append(Sent({"type": "join", "player_id": seat["player_id"]}, True))

    def _catch_up(self):
        for screen in self._screens:
            screen.catch_up(self._random)

    def _rename(self, version_before):
        """A change that has no log row, which the other server must notice all the same."""
        player, name = next(iter(self._players)), "Renamed guest"
        self.ask(self._random, "PATCH", f"{self.path}/players/{player}", self._host, {"name": name})
        version_after = self.ask(self._random, "GET", f"{self.path}/turn", self._host)["version"]
        self.record.rename = Rename(player, "Guest 0", name, version_before, version_after)

    def _command(self, name):
        turn = self.ask(self._random, "POST", f"{self.path}/{name}", self._host, refusals=["game_over"])
        self.record.sent.append(Sent({"type": name}, turn is not None))

    def _play_rounds(self, people):
        random = self._random
        while (turn := self.ask(random, "GET", f"{self.path}/turn", self._host))["status"] == "playing":
            if self._stopping.is_set():
                self._command("finish")
                return
            if random.random() < 0.05:
                self._command("pause")
                self._command("resume")
            if not self.record.rename and random.random() < 0.1:
                self._rename(turn["version"])
            if random.random() < 0.2 and self._network.is_calm:  # or few would play on while a server is frozen
                self._catch_up()
            if "host" in turn["waiting_for"]:
                self.move("host", self._host, random)
            due = [who for who in turn["waiting_for"] if who in self._players] or self._players
            list(people.map(lambda who: self.move(who, *self._players[who]), due))
            time.sleep(random.uniform(0, 0.1))

    def _watch(self):
        """A second screen of the host's, which long-polls whichever server the balancer picks."""
        random, cursor = Random(f"{self._seed} screen"), ""
        while not self._over.is_set():
            cursor = self.ask(random, "GET", f"{self.path}/turn?after={cursor}&wait=0.5", self._host)["cursor"]
