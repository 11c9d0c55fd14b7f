"""The bounds on the judge's work and memory. Work is counted in calls, never timed."""

import gc
import sys
import tracemalloc
from itertools import islice

import pytest

from app.content.catalogue import catalogue
from app.content.languages import LANGUAGES
from app.engine.judge import Entry, Thing
from app.engine.text import MAX_LINE, MAX_PROSE
from bench.contrived import EXPANDING, MAX_WORD, Contriver, word_caches
from bench.notes_eval import judge, read_bowl

BOWL = read_bowl("key: red | umbrella | button: green")


@pytest.fixture(scope="module")
def cold_calls():
    """Counts the calls that a function makes when the word caches are empty."""
    for language in LANGUAGES:
        judge(language)
    caches = word_caches()

    def count(function, *arguments):
        for cache in caches:
            cache.cache_clear()
        events = []
        sys.setprofile(lambda frame, event, argument: events.append(event))
        try:
            function(*arguments)
        finally:
            sys.setprofile(None)
        return events.count("call") + events.count("c_call")

    return count


@pytest.mark.parametrize(
    ("language", "kind"),
    [("en", "short one name"), ("es", "short one letter"), ("it", "long traits"), ("ro", "short near misses")],
)
def test_a_contrived_note_takes_bounded_work(cold_calls, language, kind):
    contriver, mark = Contriver(language), judge(language).mark_note
    bowl = dict(contriver.bowls())[kind]
    mark("qqqq", bowl)
    assert max(cold_calls(mark, text, bowl) for _, text in contriver.notes(bowl, 1)) < 80_000


def test_traits_that_a_whole_list_shares_take_bounded_work(cold_calls):
    bowl = [Thing("key", ("red", "small"))] * 24
    contriver = Contriver("en")
    text = ("key, " * 40 + "all " + contriver.text(contriver.kinds["traits"], MAX_PROSE))[:MAX_PROSE]
    assert cold_calls(judge("en").mark_note, text, bowl) < 90_000


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_contrived_pair_takes_bounded_work(cold_calls, language):
    pairs = islice(Contriver(language).pairs(), 0, None, 4)
    assert max(cold_calls(judge(language).check_clue, a, b) for _, a, b in pairs) < 5_000


@pytest.mark.parametrize(("piece", "read"), [("zebra ", 96), ("zebra,", 96), ("key\n", 96), ("zebra so so so,", 80)])
def test_the_rest_of_an_overlong_note_is_kept_as_one_entry(piece, read):
    *entries, rest = judge("en").mark_note(piece * 130 + "the end", BOWL)
    assert len(entries) == read
    assert rest == Entry(" ".join((piece * (130 - read) + "the end").split()))


def test_a_guess_that_is_not_read_to_its_end_names_nothing():
    assert judge("en").identify("x " * 96, [Thing("x")]) == 0
    assert judge("en").identify("x " * 97, [Thing("x")]) is None


@pytest.mark.parametrize(("unknown", "thing"), [(23, 1), (24, None)])
def test_only_the_first_unknown_words_are_searched_for_slips(unknown, thing):
    chatter = "".join(f"key with a qx{letter}zq, " for letter in "abcdefghijklmnopqrstuvwx"[:unknown])
    bowl = (*BOWL, *[Thing("cup")] * 22)
    assert judge("en").mark_note(f"{chatter}umbrela", bowl)[-1].thing == thing
    assert judge("en").mark_note(f"{chatter}umbrellas", bowl)[-1].thing == 1


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("separator", [", ", "\n- "])
def test_a_perfect_note_on_the_fullest_bowl_is_within_the_bounds(language, separator):
    bowl = [Thing(each.name, tuple(choice[0].text for choice in each.choices)) for each in catalogue(language).objects]
    text = separator.join(f"{thing.name} ({', '.join(thing.traits)})!" for thing in bowl[:24])
    marks = [(entry.thing, entry.traits) for entry in judge(language).mark_note(text, bowl[:24])]
    assert marks == [(index, thing.traits) for index, thing in enumerate(bowl[:24])]


def test_copies_count_in_a_full_bowl_whose_things_share_six_traits():
    traits = ("red", "small", "old", "?!", "soft", "round")
    bowl = [Thing(f"a; {chr(ord('a') + index)}++", traits) for index in range(24)]
    lines = [f"{' '.join(traits)} {thing.name}" for thing in bowl]
    marked = judge("en").mark_note("\n".join(lines), bowl)
    assert marked == tuple(Entry(line, index, traits) for index, line in enumerate(lines))


def test_three_words_of_a_phrase_may_differ_and_any_number_in_accents():
    assert judge("en").check_guess("cats dogs hens pig", "cat dog hen pig").same
    assert not judge("en").check_guess("cats dogs hens pigs", "cat dog hen pig").same
    assert judge("es").check_guess("arbol camion lapiz jabon llaves", "árbol camión lápiz jabón llave").same


def test_text_that_folds_past_the_limit_matches_only_itself():
    long = EXPANDING * 5
    assert judge("en").compare(f"{long} CAT", f"{long} cat").reason == "identical"
    assert not judge("en").compare(f"{long} cats", f"{long} cat").same


def test_the_largest_bowls_are_cached_within_a_bound(cold_calls):
    contriver, mark = Contriver("en"), judge("en").mark_note
    bowls = [[contriver.thing(contriver.kinds["letters"], MAX_LINE, MAX_WORD) for _ in range(24)] for _ in range(6)]
    tracemalloc.start()
    try:
        for bowl in bowls:
            mark("key", bowl)
        gc.collect()
        held_bytes, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert held_bytes < 6_000_000
    assert cold_calls(mark, "key", bowls[-1]) < 2_000
