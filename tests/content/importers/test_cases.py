"""Small files of kinds that are easily misread. `cases/expected.json` has each one's trap and its right result."""

import json
from pathlib import Path

import pytest

from app.content.importers import UnusableFile, read_file
from tests.content.importers.samples import triples

FOLDER = Path(__file__).parent / "cases"
CASES = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", CASES)
def test_a_case(name):
    data, query, right = (FOLDER / name).read_bytes(), CASES[name]["query"], CASES[name]["right"]
    if "refused" in right:
        with pytest.raises(UnusableFile) as refusal:
            read_file(data, **query)
        assert [each.code for each in refusal.value.skipped] == [right["refused"]]
        return
    imported = read_file(data, **query)
    assert imported.skipped == []
    if "questions" in right:
        found = [{"text": text, "right": options[at], "options": options} for text, options, at in triples(imported)]
        for each, question in zip(found, imported.content.questions, strict=True):
            each |= {"keep_order": True} if question.keep_order else {}
        assert found == right["questions"]
    else:
        assert imported.content.model_dump(exclude_defaults=True) == right
