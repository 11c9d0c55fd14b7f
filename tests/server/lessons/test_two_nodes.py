"""A lesson whose requests go to either of two nodes, some of them at the same moment."""

import copy

from tests.server.sessions.nodes.conftest import nodes as nodes
from tests.server.sessions.nodes.support import Balancer, at_once
from tests.support.lesson import DAY, Lesson, in_seconds
from tests.support.table import fresh_key, ok


def race(nodes, lesson, request, count=4):
    def through_a_node(number):
        there = copy.copy(lesson)
        there.server = nodes[number % 2]
        return request(there, number)

    return at_once(count, through_a_node)


def statuses(replies):
    return sorted(each.status_code for each in replies)


def test_a_class_plays_through_both(nodes):
    lesson = Lesson.quiz(nodes[0])
    with lesson.stream() as events:
        lesson.server = nodes[1]
        race(nodes, lesson, lambda there, number: there.join(f"Pupil {number}"))
        lesson.server = Balancer(nodes)
        assert [len(each["players"]) for each in ok(lesson.post("start"))["tables"]] == [4]
        race(nodes, lesson, lambda there, number: there.answer(f"p{number + 1}", number))
        assert lesson.percents() == [0, 20, 40, 60]
        assert [each["percent"] for each in next(e for e in events if e["ended_at"])["players"]] == [0, 20, 40, 60]


def test_racing_starts_and_retried_rounds_happen_once(nodes):
    lesson, key = Lesson(nodes[0], "one-word", 9, table_size=3, start=False), fresh_key()
    assert statuses(race(nodes, lesson, lambda there, _: there.post("start", {"seat": "all"}))) == [200, 409, 409, 409]
    rounds = race(nodes, lesson, lambda there, _: there.post("rounds", {"seat": "all"}, headers=key))
    assert statuses(rounds) == [201] * 4
    assert [each["status"] for each in lesson.read()["tables"]] == ["finished"] * 3 + ["playing"] * 3


def test_racing_for_the_last_attempt_gives_one(nodes):
    lesson = Lesson.quiz(nodes[0], 1, attempts=2, closes_at=in_seconds(nodes[0], DAY))
    lesson.answer("p1", 1)
    replies = race(nodes, lesson, lambda there, _: there.post("players/p1/attempts", who="p1"))
    assert statuses(replies) == [201, 409, 409, 409]
    assert len(lesson.results()["rows"][0]["attempts"]) == 2


def test_a_join_that_races_the_start_is_seated(nodes):
    lesson = Lesson.quiz(nodes[0], 1, start=False, joining="open")
    race(nodes, lesson, lambda there, n: there.join(f"Late {n}") if n else ok(there.post("start", {"seat": "all"})), 6)
    assert [lesson.me(f"p{n + 1}")["placement"] for n in range(6)] == ["play"] * 6
