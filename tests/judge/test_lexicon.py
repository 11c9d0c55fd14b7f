"""The frequency lists, which are read from wordfreq's files without its code."""

import pytest
import wordfreq

from app.judge.words.lexicon import RAREST, Lexicon


@pytest.mark.parametrize("language", ["en", "ro"], ids=["a large list", "a small list"])
def test_frequencies_are_those_that_wordfreq_gives(language):
    lexicon = Lexicon(language)
    bands = wordfreq.read_cBpack(wordfreq.available_languages()[language])
    expected = {words[0]: 9 - centibels / 100 for centibels, words in enumerate(bands) if words}
    assert {word: lexicon.frequency(word) for word in expected} == {
        word: zipf if zipf >= RAREST else 0 for word, zipf in expected.items()
    }
