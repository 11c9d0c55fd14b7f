"""Seeded draws, and users' text."""

import hashlib
from collections import Counter

import pytest

from app.engine.random import Stream, seed_hash
from app.engine.text import clean, clean_line, fold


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


def test_text_is_normalised_and_trimmed():
    assert clean(" n\u0303u\u200b\nb ") == "ñu\nb"
    assert clean_line(" a \n b ") == "a b"
    assert fold("ŞTRAßE") == fold("ștrasse")


@pytest.mark.parametrize(("text", "cause"), [("a\x00", "U\\+0000"), ("\ud800", "U\\+D800"), (" \u200b ", "blank")])
def test_what_cannot_be_stored_is_refused_with_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        clean_line(text)
