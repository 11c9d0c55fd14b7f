"""From a roster and a question file to grades, as a learning platform would do it.

    export PARLOUR_URL=http://127.0.0.1:8000 PARLOUR_KEY=$(parlour keys create my-platform)
    python examples/roster_to_grades.py roster.csv questions.txt > grades.csv

The roster is a CSV file with the columns `id` and `name`. Each pupil's link is printed on stderr, for you to hand out.
The script then waits until everyone has played, or the quiz closes, and prints the grades as CSV.
"""

import argparse
import csv
import os
import sys
import time
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import httpx

TRIES = 5


def call(api: httpx.Client, method: str, path: str, **request: Any) -> Any:
    """Every try carries the same idempotency key, so a lost reply never makes a second pack or session."""
    headers = {"Idempotency-Key": str(uuid.uuid4())}
    for _ in range(TRIES):
        try:
            reply = api.request(method, path, headers=headers, **request)
        except httpx.TransportError:
            time.sleep(1)
            continue
        if reply.is_success:
            return reply.json()
        if reply.status_code not in (429, 502, 503, 504):
            sys.exit(f"{method} {path}: {reply.json()['detail']}")
        time.sleep(int(reply.headers.get("Retry-After", 1)))
    sys.exit(f"{api.base_url} did not answer {method} {path} in {TRIES} tries.")


def set_quiz(api: httpx.Client, roster: Path, questions: Path, language: str, hours: float) -> str:
    pack = call(api, "POST", "/v1/packs/import", params={"language": language}, content=questions.read_bytes())
    for skipped in pack["skipped"]:
        print(f"Line {skipped['line']} was left out: {skipped['reason']}", file=sys.stderr)

    with roster.open(encoding="utf-8-sig", newline="") as lines:
        players = [{"name": pupil["name"], "external_id": pupil["id"]} for pupil in csv.DictReader(lines)]
    quiz = {
        "game": "suit-quiz",
        "language": language,
        "options": {"questions": pack["id"], "pace": "together", "scoreboard": "private"},
        "closes_at": (datetime.now(UTC) + timedelta(hours=hours)).isoformat(),
        "players": players,
    }
    created = call(api, "POST", "/v1/sessions", json=quiz)
    session = f"/v1/sessions/{created['session']['id']}"
    call(api, "POST", f"{session}/start")
    for player, seat in zip(players, created["seats"], strict=True):
        print(player["external_id"], seat["play_url"], file=sys.stderr)
    return session


def wait_for_the_end(api: httpx.Client, session: str) -> None:
    """A server of your own would take the webhook `session.finished` instead."""
    turn = call(api, "GET", f"{session}/turn")
    while turn["status"] not in ("finished", "aborted"):
        turn = call(api, "GET", f"{session}/turn", params={"after": turn["cursor"], "wait": 30})


def print_grades(api: httpx.Client, session: str) -> None:
    """An absent pupil's grade is null, and stays empty here."""
    grades = csv.DictWriter(sys.stdout, ["external_id", "status", "grade", "out_of"], extrasaction="ignore")
    grades.writeheader()
    grades.writerows(call(api, "GET", f"{session}/results")["rows"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("roster", type=Path)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--language", default="en")
    parser.add_argument("--hours", type=float, default=1, help="how long the quiz stays open")
    given = parser.parse_args()
    if not (key := os.environ.get("PARLOUR_KEY")):
        parser.error("set PARLOUR_KEY to a key from `parlour keys create NAME`")
    url = os.environ.get("PARLOUR_URL", "http://127.0.0.1:8000")
    with httpx.Client(base_url=url, headers={"Authorization": f"Bearer {key}"}, timeout=90) as api:
        session = set_quiz(api, given.roster, given.questions, given.language, given.hours)
        wait_for_the_end(api, session)
        print_grades(api, session)


if __name__ == "__main__":
    main()
