"""A teacher and a class, who play two rounds of a lesson over HTTP and write down all that they are told."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from random import Random

from tests.chaos.network import GaveUp
from tests.chaos.players import Witness
from tests.chaos.records import LessonRecord, Sent

_KINDS = (("suit-quiz", 2), ("one-word", 3), ("bowl-memory", 2))
_TABLES = 3


def _is_half_done(lesson, pupils):
    """Does it show a start, a pause, a bell or a round that has reached only some tables?"""
    current = [table for table in lesson["tables"] if table["round"] == lesson["round"]]
    on = {table["status"] for table in lesson["tables"]} - {"finished"}
    earlier = {table["status"] for table in lesson["tables"] if table not in current} - {"finished"}
    seated = sum(len(table["players"]) for table in current)
    return bool(earlier or on - {lesson["status"]}) or seated != (pupils if lesson["round"] else 0)


class Class(Witness):
    """Its own record is that of the waiting room."""

    def __init__(self, network, records, seed, number, stopping):
        super().__init__(network, records)
        self._stopping, self._over = stopping, threading.Event()
        self._random = Random(f"{seed} {number}")
        self._game, self._size = _KINDS[number % len(_KINDS)]
        self._tokens, self._playing, self._screens = {}, [], []

    def play(self):
        try:
            self._gather()
            with ThreadPoolExecutor(1) as teacher, ExitStack() as self._on:
                watching = teacher.submit(self._watch)
                self._switch_on(self, next(iter(self._tokens)))
                try:
                    for opening in ("start", "rounds"):
                        self._open(opening)
                        self._catch_up()
                        self._play_for_a_while()
                    self._control("finish", "finish")
                    self._catch_up()
                finally:
                    self._over.set()
                watching.result()
            self._lesson.rows = self.ask(self._random, "GET", f"{self._url}/results", self._host)["rows"]
        except GaveUp as error:
            self._records.surprises.append(str(error))

    def _gather(self):
        created = self.ask(self._random, "POST", "/v1/lessons", body={"game": self._game, "table_size": self._size})
        lesson, self._host = created["lesson"], created["host_token"]
        self._url = f"/v1/lessons/{lesson['id']}"
        self._lesson = self._records.lessons[lesson["id"]] = LessonRecord()
        self.sit_at(lesson["waiting_room_id"], self._game)
        for number in range(self._size * _TABLES):
            seat = self.ask(self._random, "POST", "/v1/join", body={"code": lesson["code"], "name": f"Pupil {number}"})
            self._tokens[seat["player_id"]] = seat["token"]
            self.record.sent.append(Sent({"type": "join", "player_id": seat["player_id"]}, True))

    def _control(self, route, command, body=None):
        """Each table that is still on should log the command once."""
        lesson = self.ask(self._random, "POST", f"{self._url}/{route}", self._host, body)
        for table in self._playing:
            table.record.sent.append(Sent({"type": command}, True))
        self._records.happenings.append("lessons' controls acknowledged")
        return lesson

    def _open(self, route):
        lesson, self._playing = self._control(route, "finish", {"seat": "all"}), []
        self._lesson.rounds += 1
        for shown in (each for each in lesson["tables"] if each["round"] == self._lesson.rounds):
            table = Witness(self._network, self._records).sit_at(shown["session_id"], self._game)
            table.record.sent += [Sent({"type": "join", "player_id": each}, True) for each in shown["players"]]
            table.record.sent.append(Sent({"type": "start"}, True))
            table.players = shown["players"]
            self._playing.append(table)
        self._switch_on(table, table.players[0])

    def _switch_on(self, session, pupil):
        """One pupil's stream of the waiting room, and one of a table in each round, stay open until the end."""
        self._screens.append(self._on.enter_context(session.screen(self._tokens[pupil], self._random)))

    def _catch_up(self):
        for screen in self._screens:
            screen.catch_up(self._random)

    def _play_for_a_while(self):
        """Some quizzes end by themselves in this time, and the bell ends the other tables."""
        random = self._random
        for _ in range(random.randint(2, 12)):
            if self._stopping.is_set():
                return
            if self._playing and random.random() < 0.2:
                self._control("pause", "pause")
                self._control("resume", "resume")
            for table in list(self._playing):
                for who in table.players:
                    table.move(who, self._tokens[who], random)
                if table.ask(random, "GET", f"{table.path}/turn", self._host)["status"] != "playing":
                    self._playing.remove(table)

    def _watch(self):
        """The teacher's screen, which asks whichever server the balancer picks."""
        random = Random(self._url)
        while not self._over.is_set():
            if _is_half_done(lesson := self.ask(random, "GET", self._url, self._host), len(self._tokens)):
                self._lesson.half_done.append(lesson)
            time.sleep(random.uniform(0, 0.1))
