"""Seeded draws, and users' text."""

import hashlib
from collections import Counter

import pytest
from pydantic import TypeAdapter

from app.engine.random import Stream, seed_hash
from app.engine.text import Line, Name, Word, clean, clean_line, fold


def test_draws_are_sha256_in_counter_mode_so_they_never_depend_on_python():
    key = hashlib.sha256(b"seed\0deck\x001").digest()
    blocks = [hashlib.sha256(key + counter.to_bytes(8)).digest() for counter in (0, 1)]
    expected = [int.from_bytes(block[start : start + 4]) for block in blocks for start in range(28, -1, -4)]
    stream = Stream("seed", "deck", 1)
    assert [stream.below(2**32) for _ in expected] == expected
    assert seed_hash("salt", "seed") == hashlib.sha256(b"saltseed").hexdigest()


def test_every_order_of_a_shuffle_is_as_likely():
    stream = Stream("seed")
    orders = Counter(tuple(stream.shuffled("abcd")) for _ in range(12_000))
    assert len(orders) == 24
    assert sum((count - 500) ** 2 / 500 for count in orders.values()) < 49.7  # chi-squared, 23 degrees, p = 0.001


def test_a_longer_sample_starts_with_the_shorter_one():
    assert Stream("seed").sample(range(40), 20)[:6] == Stream("seed").sample(range(40), 6)


@pytest.mark.parametrize("bound", [3 * 2**30, 2**32 + 1, 3 * 2**62, 10**40])
def test_a_draw_is_even_over_any_bound(bound):
    stream = Stream("seed")
    draws = [stream.below(bound) for _ in range(3000)]
    for thirds in (Counter(3 * draw // bound for draw in draws), Counter(draw % 3 for draw in draws)):
        assert sorted(thirds) == [0, 1, 2]
        assert sum((count - 1000) ** 2 / 1000 for count in thirds.values()) < 13.8  # 2 degrees, p = 0.001


@pytest.mark.parametrize("bound", [1, 6, 2**31 + 1, 2**32])
def test_a_small_bound_takes_one_word_a_try(bound):
    words, stream = Stream("seed"), Stream("seed")
    kept = [word for _ in range(50) if (word := words.below(2**32)) < 2**32 - 2**32 % bound]
    assert [stream.below(bound) for _ in kept] == [word % bound for word in kept]


@pytest.mark.parametrize("bound", [0, -3])
def test_a_bound_below_one_is_refused(bound):
    with pytest.raises(ValueError, match=f"1 or more, not {bound}"):
        Stream("seed").below(bound)


def test_text_is_normalised_and_trimmed():
    assert clean(" n\u0303u\u200b\nb ") == "ñu\nb"
    assert clean_line(" a \n b ") == "a b"
    assert fold("ŞTRAßE") == fold("ștrasse")


@pytest.mark.parametrize(("text", "cause"), [("a\x00", "U\\+0000"), ("\ud800", "U\\+D800"), (" \u200b ", "blank")])
def test_what_cannot_be_stored_is_refused_with_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        clean_line(text)


name = TypeAdapter(Name).validate_python
UNSEEN = "\u3164\u2800\u115f\u1160\uffa0\u200c\u200d\ufe0f\ufe00\U000e0041\U000e0100\u034f\u061c\u180e\u2063\U0001d159"


@pytest.mark.parametrize("text", [*UNSEEN, UNSEEN, "\u0301", "\u20e3 \u3164\u0301"], ids=ascii)
def test_what_shows_nothing_is_blank_but_still_reads_back(text):
    for validate in (name, clean_line):
        with pytest.raises(ValueError, match="must not be blank"):
            validate(text)
    assert [TypeAdapter(stored).validate_python(text) for stored in (Word, Line)] == [text, text]


@pytest.mark.parametrize("unseen", UNSEEN, ids=ascii)
def test_what_shows_nothing_does_not_disguise_a_name(unseen):
    disguises = [f"{unseen}Ana Ș", f"Ana Ș{unseen * 3}", f"Ana{unseen} {unseen}Ș", f" {unseen} Ana Ș"]
    assert {name(each) for each in disguises} == {"Ana Ș"}


@pytest.mark.parametrize(
    "text",
    [
        *("Ștefan", "Nguyễn", "김민준", "李", "葛\U000e0100城", "علی\u200cرضا", "ශ්\u200dරී", "ᠮᠣᠩ\u180bᠭ", "⠁⠝⠁"),
        *("👩🏽\u200d🚀", "❤\ufe0f\u200d🔥", "1\ufe0f\u20e3", "©\ufe0f"),
        "🏴\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f",
    ],
    ids=ascii,
)
def test_emoji_and_real_scripts_are_kept_whole(text):
    assert name(text) == text
