"""Inputs that are within the limits and costly to read. Most differ each time, so that no cache answers them."""

import base64
import io
from collections.abc import Sequence
from functools import cache
from random import Random
from typing import Any

from PIL import Image

from app.content import builtin
from bench.wire import encode

NOTE_CHARACTERS = 2000
QUESTIONS_PER_PICTURE = 5
_SERIAL = "#serial#"


@cache
def _words(longest: int) -> list[str]:
    found = {word.lower() for facts in builtin.word_facts("en") for word in facts.associations}
    return sorted(word for word in found if word.isascii() and word.isalpha() and 3 <= len(word) <= longest)


def _misspelt(word: str, chance: Random) -> str:
    at = chance.randrange(1, len(word))
    return word[:at] + chance.choice("aeiost") + word[at:]


def odd_pair(chance: Random) -> list[str]:
    """Two misspellings of the same ten short words."""
    words = chance.choices(_words(4), k=10)
    return [" ".join(_misspelt(word, chance) for word in words) for _ in range(2)]


def wordy_objects(count: int, chance: Random) -> list[dict[str, Any]]:
    """Objects with every trait and alias filled, from few enough words that they overlap."""
    words = chance.sample(_words(5), 200)

    def phrase(length: int) -> str:
        return " ".join(chance.sample(words, length))

    return [
        {"name": phrase(12), "traits": [phrase(4) for _ in range(6)], "aliases": [phrase(3) for _ in range(12)]}
        for _ in range(count)
    ]


def hard_note(bowl: Sequence[dict[str, Any]], chance: Random) -> str:
    """The bowl's own words in no order, some misspelt, as many short entries."""
    words = [word for thing in bowl for phrase in (thing["name"], *thing["traits"]) for word in phrase.split()]
    written = [_misspelt(word, chance) if chance.random() < 0.1 else word for word in chance.choices(words, k=600)]
    return ", ".join(" ".join(written[at : at + 2]) for at in range(0, len(written), 2))[:NOTE_CHARACTERS]


@cache
def _pack_template(questions: int) -> bytes:
    items = [
        {
            "text": f"Which of these four answers belongs to question {number} of the pack {_SERIAL}?",
            "options": [f"Answer {letter} to {number}" for letter in "ABCD"],
            "answer": number % 4,
        }
        for number in range(questions)
    ]
    return encode({"kind": "questions", "language": "en", "title": "Questions", "questions": items})


def question_pack(questions: int, serial: int) -> bytes:
    return _pack_template(questions).replace(_SERIAL.encode(), b"%d" % serial)


def junk_fields(count: int) -> bytes:
    return encode({f"{number:x}": 0 for number in range(count)})


def moodle_bank(count: int) -> bytes:
    """Moodle XML in which every fifth question has a picture of its own, of 800 by 600 pixels and about 30 kB."""
    chance, questions = Random(0), []
    for number in range(count):
        text, *options = (" ".join(chance.choices(_words(9), k=length)) for length in (14, 4, 4, 4, 4))
        tag = file = ""
        if number % QUESTIONS_PER_PICTURE == 0:
            tag = '<img src="@@PLUGINFILE@@/a">'
            file = f'<file name="a" encoding="base64">{_picture(chance, is_photograph=number % 2 == 0)}</file>'
        answers = "".join(
            f'<answer fraction="{0 if at else 100}"><text>{option}</text></answer>' for at, option in enumerate(options)
        )
        stem = f'<questiontext format="html"><text><![CDATA[<p>{text}?</p>{tag}]]></text>{file}</questiontext>'
        questions.append(f'<question type="multichoice">{stem}{answers}</question>\n')
    return f"<quiz>{''.join(questions)}</quiz>".encode()


def _picture(chance: Random, *, is_photograph: bool) -> str:
    """Smooth colours as a JPEG, or flat ones as a PNG, in Base64."""
    size, resampling = ((20, 15), Image.Resampling.BICUBIC) if is_photograph else ((100, 75), Image.Resampling.NEAREST)
    image = Image.frombytes("RGB", size, chance.randbytes(3 * size[0] * size[1])).resize((800, 600), resampling)
    image.save(file := io.BytesIO(), "JPEG" if is_photograph else "PNG", quality=60)
    return base64.b64encode(file.getvalue()).decode()
