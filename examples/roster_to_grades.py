"""From a roster and a question file to a term's grades, as a learning platform would do it.

    export PARLOUR_URL=http://127.0.0.1:8000 PARLOUR_KEY=$(parlour keys create my-platform)
    python examples/roster_to_grades.py roster.csv questions.txt > grades.csv

The roster is a CSV file with the columns `id` and `name`. Each pupil's link is printed on stderr, for you to hand out.
The script waits until everyone has used their attempts, or the homework closes. It then prints the term so far as CSV:
a row for each pupil and each of the key's lessons.
"""

import argparse
import csv
import os
import sys
import time
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import httpx

TRIES = 5


def call(api: httpx.Client, method: str, path: str, **request: Any) -> Any:
    """Every try carries the same idempotency key, so a lost reply never makes a second pack or lesson."""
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


def set_homework(api: httpx.Client, pupils: list[dict[str, str]], given: argparse.Namespace) -> str:
    bank = given.questions.read_bytes()
    pack = call(api, "POST", "/v1/packs/import", params={"language": given.language}, content=bank)
    for skipped in pack["skipped"]:
        print(f"Line {skipped['line']} was left out: {skipped['reason']}", file=sys.stderr)

    homework = {
        "game": "suit-quiz",
        "title": given.questions.stem,
        "language": given.language,
        "options": {"questions": pack["id"]},
        "closes_at": (datetime.now(UTC) + timedelta(hours=given.hours)).isoformat(),
        "attempts": given.attempts,
        "players": pupils,
    }
    created = call(api, "POST", "/v1/lessons", json=homework)
    lesson = f"/v1/lessons/{created['lesson']['id']}"
    call(api, "POST", f"{lesson}/start")
    for pupil, seat in zip(pupils, created["seats"], strict=True):
        print(pupil["external_id"], seat["play_url"], file=sys.stderr)
    return lesson


def wait_for_the_end(api: httpx.Client, lesson: str) -> None:
    """A server of your own would take the webhooks `grade.changed` and `lesson.finished` instead."""
    while (now := call(api, "GET", lesson))["ended_at"] is None:
        if any(pupil["status"] == "playing" or pupil["attempts_left"] for pupil in now["players"]):
            time.sleep(1)
        else:
            call(api, "POST", f"{lesson}/finish")


def lessons_of(api: httpx.Client, external_id: str) -> Iterator[dict[str, Any]]:
    page = {"next": ""}
    while page["next"] is not None:
        page = call(api, "GET", "/v1/lessons", params={"external_id": external_id, "after": page["next"]})
        yield from page["items"]


def print_term(api: httpx.Client, pupils: list[dict[str, str]]) -> None:
    """An absent pupil's `percent` is null, and stays empty here."""
    grades = csv.writer(sys.stdout)
    grades.writerow(["external_id", "lesson", "percent"])
    for external_id in (pupil["external_id"] for pupil in pupils):
        for lesson in lessons_of(api, external_id):
            pupil = next(each for each in lesson["players"] if each["external_id"] == external_id)
            grades.writerow([external_id, lesson["title"], pupil["percent"]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("roster", type=Path)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--language", default="en")
    parser.add_argument("--hours", type=float, default=1, help="how long the quiz stays open")
    parser.add_argument("--attempts", type=int, default=1, help="how often a pupil may play; the best counts")
    given = parser.parse_args()
    if not (key := os.environ.get("PARLOUR_KEY")):
        parser.error("set PARLOUR_KEY to a key from `parlour keys create NAME`")
    with given.roster.open(encoding="utf-8-sig", newline="") as lines:
        pupils = [{"name": row["name"], "external_id": row["id"]} for row in csv.DictReader(lines)]
    url = os.environ.get("PARLOUR_URL", "http://127.0.0.1:8000")
    with httpx.Client(base_url=url, headers={"Authorization": f"Bearer {key}"}, timeout=90) as api:
        wait_for_the_end(api, set_homework(api, pupils, given))
        print_term(api, pupils)


if __name__ == "__main__":
    main()
