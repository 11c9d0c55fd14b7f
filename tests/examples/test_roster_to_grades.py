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


def test_a_roster_and_a_file_become_grades(sqlite_server, tmp_path):
    roster, bank = tmp_path / "roster.csv", tmp_path / "questions.txt"
    roster.write_text("id,name\ns1,María García\ns2,María García\ns3,Ion\n", encoding="utf-8-sig")
    bank.write_text("".join(f"Question {n}?\nA) no {n}a\nB) right {n}\nANSWER: B\n\n" for n in range(5)))
    environment = {**os.environ, "PARLOUR_URL": sqlite_server.url, "PARLOUR_KEY": sqlite_server.new_key()}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, SCRIPT, roster, bank], env=environment, **pipes) as script:
        try:
            links = dict(script.stderr.readline().split() for _ in range(3))
            table = Joined(sqlite_server, {pupil: link.partition("#token=")[2] for pupil, link in links.items()})
            take_turn(table, "s1")
            take_turn(table, "s2", wrong=[1, 2])
            sqlite_server.clock.advance(2 * 3600)
            grades = script.communicate(timeout=60)[0]
        finally:
            script.kill()
    assert grades.split() == [
        "external_id,status,grade,out_of",
        "s1,completed,5.0,5.0",
        "s2,completed,3.0,5.0",
        "s3,absent,,5.0",
    ]
