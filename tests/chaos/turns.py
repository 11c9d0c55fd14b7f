"""Holds every turn that a reply or a stream showed to the turn that the log gives at its version."""

import dataclasses
from bisect import bisect_right
from itertools import pairwise

from msgspec.structs import replace

from app.contract.times import timestamp
from app.engine.seats import HOST
from app.engine.sight import turn_view
from tests.chaos.records import Turn


def check_streams(record):
    for versions in record.streams:
        if any(a >= b for a, b in pairwise(versions)):
            yield "went back", f"one stream sent the versions {versions}"
    for each in record.catch_ups:
        if not each.has_arrived:
            yield "missed turn", f"a stream stayed at {each.showing}, behind {each.wanted}"


def check_turns(record, live, tables):
    """`tables` are the replayed ones, by version. A version with no log row has the table of the one before."""
    versions, seen = list(tables), {}
    for turn in record.turns:
        if seen.setdefault((turn.viewer, turn.version), turn) != turn:
            yield "wrong turn", f"one version was shown as {turn} and as {seen[turn.viewer, turn.version]}"
        table = tables[versions[bisect_right(versions, turn.version) - 1]]
        true = [
            _true_turn(turn, live, replace(table, rules=dataclasses.replace(table.rules, hides_answers=hides)), names)
            for hides in _possible_hiding(live, versions[-1], turn.version)
            for names in _possible_names(record, live, turn.version)
        ]
        if turn not in true:
            yield "wrong turn", f"{turn} was shown, and the log gives {true[0]}"


def _possible_hiding(live, last_logged, version):
    """A lesson's table hides its answers until its round closes, which is after its last log row."""
    if version == live.version or live.lesson_id is None:
        return [live.table.rules.hides_answers]
    return [True] if version <= last_logged else [True, live.table.rules.hides_answers]


def _possible_names(record, live, version):
    """A new name is in no log row, so the version that brought it is known only to lie between two others."""
    names, rename = live.people.names, record.rename
    if rename is None:
        return [names]
    old, new = ({**names, rename.player: name} for name in (rename.old, rename.new))
    return [old] if version <= rename.version_before else [new] if version >= rename.version_after else [old, new]


def _true_turn(shown, live, table, names):
    """Of where a pupil goes next only the last is stored, so at earlier versions the servers need only agree."""
    viewer = shown.viewer
    seen, player = turn_view(table, viewer, names), None if viewer == HOST else viewer
    return Turn.of(
        {
            "version": shown.version,
            "cursor": shown.cursor,
            "status": table.head.status,
            "phase": seen.phase,
            "step": seen.step,
            "you": {"player_id": player, "role": table.roster.seats[viewer].role, "name": player and names[player]},
            "waiting_for": seen.waiting_for,
            "deadline": seen.deadline and timestamp(seen.deadline),
            "actions": seen.actions,
            "rematch": live.rematch_for(viewer) if shown.version == live.version else shown.rematch,
            "view": seen.view.model_dump(mode="json", by_alias=True),
        }
    )
