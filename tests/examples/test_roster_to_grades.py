"""The script in the page for platform engineers, run as they would run it."""

import os
import subprocess
import sys

from tests.server.webhooks.support import take_turn
from tests.support.paths import ROOT
from tests.support.table import Table, bearer, ok

SCRIPT = ROOT / "examples" / "roster_to_grades.py"


class Joined(Table):
    def __init__(self, server, tokens):
        self.server, self.tokens = server, tokens
        self.id = ok(server.http.get("/v1/me", headers=bearer(next(iter(tokens.values())))))["session_id"]


def test_a_roster_and_two_files_become_a_terms_grades(sqlite_server, tmp_path):
    roster = tmp_path / "roster.csv"
    roster.write_text("id,name\ns1,María García\ns2,María García\n", encoding="utf-8-sig")
    environment = {**os.environ, "PARLOUR_URL": sqlite_server.url, "PARLOUR_KEY": sqlite_server.new_key()}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}

    def homework(title, mistakes):
        bank = tmp_path / f"{title}.txt"
        bank.write_text("".join(f"Question {n}?\nA) no {n}a\nB) right {n}\nANSWER: B\n\n" for n in range(5)))
        with subprocess.Popen([sys.executable, SCRIPT, roster, bank], env=environment, **pipes) as script:
            try:
                links = dict(script.stderr.readline().split() for _ in range(2))
                table = Joined(sqlite_server, {pupil: link.partition("#token=")[2] for pupil, link in links.items()})
                for pupil, wrong in mistakes.items():
                    take_turn(table, pupil, wrong)
                sqlite_server.clock.advance(1 if len(mistakes) == 2 else 2 * 3600)
                return script.communicate(timeout=60)[0].split()
            finally:
                script.kill()

    homework("rivers", {"s1": [], "s2": [1, 2]})
    assert homework("seas", {"s2": [0]}) == [
        "external_id,lesson,percent",
        "s1,rivers,100.0",
        "s1,seas,",
        "s2,rivers,60.0",
        "s2,seas,80.0",
    ]
