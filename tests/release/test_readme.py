"""The README's walk-through runs as it is written, and the docs' links lead somewhere."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.skipif(not (shutil.which("curl") and shutil.which("jq")), reason="curl or jq was not found")
def test_the_curl_walk_through_reaches_final_scores(sqlite_server):
    (script,) = [
        block for block in re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.S) if "curl" in block
    ]
    environment = {**os.environ, "PARLOUR_URL": sqlite_server.url}
    printed = subprocess.run(["bash", "-ec", script], env=environment, capture_output=True, text=True, check=True)

    started, *turns, finished, scores = map(json.loads, printed.stdout.splitlines())
    assert (started, finished) == ("playing", "finished")
    assert [turn["view"]["question"]["number"] for turn in turns[:5]] == [1, 2, 3, 4, 5]
    assert (scores["final"], scores["rows"][0]["name"]) == (True, "Ana")


def test_every_link_in_the_docs_leads_to_a_file_and_a_heading():
    broken = []
    for page in (ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("clients/*/README.md")):
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page for page in ROOT.glob("docs/**/*.md") if f"({page.relative_to(ROOT)})" not in readme] == []
