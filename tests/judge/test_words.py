"""The word judge, through the verdicts that the games see."""

import functools
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.engine.text import fold
from app.engine.vocabulary import WordFacts
from app.judge.words import WordJudge, tables
from bench.notes_eval import judge as deck_judge

ROOT = Path(__file__).parent.parent.parent
FACTS = {
    "en": (
        WordFacts("bread", translations=("pan", "pâine"), homophones=("bred",)),
        WordFacts("cat", translations=("gato",), family=("feline",), associations=("purrfect",)),
    )
}


@functools.cache
def judge(language):
    return WordJudge(language, FACTS.get(language, ()))


def rows(text):
    return [tuple(cell.strip() for cell in line.split("|")) for line in text.strip().splitlines()]


@pytest.mark.parametrize(
    ("language", "a", "b", "reason"),
    rows("""
    en | Snow | sNOW | identical
    ro | şarpe | Șarpe | identical
    it | gatto | gatta | inflection
    en | mice | mouse | inflection
    en | went | go | inflection
    es | enfermas | enfermo | inflection
    ro | copiii | copil | inflection
    en | ice creams | ice cream | inflection
    en | prince | princess | family
    en | snowman | snow | family
    en | nation | nationalisation | family
    en | unlucky | luck | family
    en | caring | careful | family
    es | sacacorchos | corcho | family
    it | principe | principessa | family
    ro | casă | căsuță | family
    it | elefante | elefnate | misspelling
    es | elefante | elefnate | misspelling
    es | elefnate | elefnato | misspelling
    es | camion | camión | misspelling
    es | numero | número | misspelling
    ro | masina | mașină | misspelling
    ro | zimbet | zâmbet | misspelling
    en | sing | singing | inflection
    en | panic | panicked | inflection
    ro | nou | noi | inflection
    ro | capsator | capsatoarele | inflection
    es | infierno | infernal | family
    it | sciocco | sciocchezza | family
    en | big | bigger | family
    en | chimps | chimpanzee | misspelling
    en | exam | examination | misspelling
    es | profe | profesor | misspelling
    en | eleph | elephant | misspelling
    en | goast | ghost | misspelling
    en | skool | school | misspelling
    en | musiem | museum | misspelling
    en | Filosofie | Philosophy | misspelling
    en | parashoot | parachute | misspelling
    es | anburgesa | hamburguesa | misspelling
    it | tacsi | taxi | misspelling
    en | cook | cookie | different
    en | office | official | different
    en | sing | singe | different
    en | comma | command | different
    en | boat | boot | different
    it | lampo | lampone | different
    it | vino | vinile | different
    it | aorta | torta | different
    en | teh | the | misspelling
    en | colour | color | misspelling
    en | 7 | seven | misspelling
    en | T-shirt | tshirt | misspelling
    en | cat! | cat | misspelling
    en | ❤️ | ❤ | misspelling
    it | cane | pane | different
    es | pero | perro | different
    es | año | ano | different
    ro | fată | față | different
    it | porta | porto | different
    it | porte | porto | different
    es | cera | cero | different
    en | laff | laugh | misspelling
    en | tuff | tough | misspelling
    en | ekko | echo | misspelling
    en | arkitekt | architect | misspelling
    en | skwosh | squash | misspelling
    en | loaf | laugh | different
    en | rough | ruff | different
    ro | pietrar | piatră | family
    en | universe | university | different
    en | car | caring | different
    en | car | carpets | different
    en | reports | ports | different
    en | snowman | snowball | different
    en | Mario | Maria | different
    es | Oslo | solo | different
    es | camion | camino | different
    it | mozzarella | mattarello | different
    en | 1984 | 1985 | different
    en | 3.14 | 314 | different
    en | C++ | C | different
    en | R2D2 | R2D3 | different
    en | 🐱 | 🐶 | different
    en | ? | ! | different
    en | ice cream | ice hockey | different
    """),
)
def test_compare(language, a, b, reason):
    for verdict in (judge(language).compare(a, b), judge(language).compare(b, a)):
        assert (verdict.same, verdict.reason) == (reason != "different", reason)


def test_sure_is_kept_for_what_the_dictionary_or_a_table_settles():
    assert judge("en").compare("mice", "mouse").sure
    assert judge("it").compare("porta", "porto").sure
    assert not judge("en").compare("snow", "snowman").sure


@pytest.mark.parametrize(
    ("language", "guess", "word", "outcome"),
    rows("""
    en | MOUSE | mouse | right
    en | mice | mouse | right
    en | elefant | elephant | right
    en | the moon | moon | right
    en | icecream | ice cream | right
    en | ice craem | ice cream | right
    en | pikachoo | Pikachu | right
    it | gatta | gatto | right
    it | l’acqua | acqua | right
    es | musica | música | right
    ro | peste | pește | right
    ro | fata | față | right
    en | knight | night | right
    en | lam | lamb | right
    en | yot | yacht | right
    en | ruff | rough | right
    en | bred | bread | right
    es | caza | casa | right
    en | chimp | chimpanzee | right
    en | h0r53 | horse | wrong
    en | princess | prince | wrong
    en | snowman | snow | wrong
    en | feline | cat | wrong
    en | cream | ice cream | wrong
    en | horse | house | wrong
    en | wizard | Wizzard | wrong
    es | ano | año | wrong
    ro | fată | față | wrong
    """),
)
def test_guess(language, guess, word, outcome):
    assert judge(language).check_guess(guess, word).same == (outcome == "right")


@pytest.mark.parametrize(
    ("language", "clue", "word", "reason"),
    rows("""
    en | BREAD | bread | the_word
    en | braed | bread | respelling
    en | b-r-e-a-d | bread | respelling
    en | breads | bread | word_family
    en | felines | cat | word_family
    en | snowman | snow | word_family
    en | bumblebee | bee | word_family
    it | pescespada | spada | word_family
    es | aeropuerto | puerto | word_family
    en | creamy | ice cream | word_family
    en | sun-dried | sun | word_family
    en | paine | bread | translation
    en | Gato | cat | translation
    en | bred | bread | homophone
    en | knight | night | homophone
    es | baca | vaca | homophone
    """),
)
def test_invalid_clue(language, clue, word, reason):
    verdict = judge(language).check_clue(clue, word)
    assert (verdict.invalid, verdict.reason) == (True, reason)


@pytest.mark.parametrize("clue", ["wheel", "carpet", "cart", "Ferrari", "BMW", "XKCDQ", "911", "🚗", "$", "of"])
def test_clean_clue(clue):
    for word in ("car", "bag of cars"):
        verdict = judge("en").check_clue(clue, word)
        assert (verdict.invalid, verdict.reason) == (False, None)


@pytest.mark.parametrize(
    "clue",
    [
        "horse1",
        "h0r53",
        "esroh",
        "ESROH",
        "theanswerishorse",
        "ΗΟRSΕ",
        "НОRЅЕ",
        "ʜᴏʀsᴇ",
        "🅷🅾🆁🆂🅴",
        "h1o2r3s4e",
        "hhoorrssee",
        "its35r0h!",
        "horses2",
    ],
)
def test_the_word_in_disguise_is_a_respelling(clue):
    verdict = judge("en").check_clue(clue, "horse")
    assert (verdict.invalid, verdict.reason) == (True, "respelling")


@pytest.mark.parametrize(
    ("language", "clue", "word", "invalid"),
    [
        ("es", "0ll4b4c", "caballo", True),
        ("it", "èungatt0", "gatto", True),
        ("ro", "3n11ac", "câine", True),
        ("en", "maerceci", "ice cream", True),
        ("en", "7357", "test", True),
        ("en", "carpet1", "car", False),
        ("it", "presidente", "dente", False),
        ("ro", "finisare", "sare", False),
        ("en", "Madagascar", "car", False),
        ("en", "god", "dog", False),
        ("en", "pop-art", "part", False),
        ("en", "505", "sos", False),
        ("en", "R2D2", "robot", False),
    ],
)
def test_only_a_disguise_is_taken_for_one(language, clue, word, invalid):
    assert judge(language).check_clue(clue, word).invalid == invalid


@pytest.mark.parametrize(
    ("language", "clue", "word"),
    rows("""
    en | espionage | spy
    en | chorus | choir
    en | manufacture | factory
    es | lácteo | leche
    it | fluviale | fiume
    ro | canin | câine
    """),
)
def test_a_relative_by_etymology_alone_is_a_fair_clue(language, clue, word):
    assert not deck_judge(language).check_clue(clue, word).invalid


def test_an_invented_clue_is_only_flagged():
    verdict = judge("en").check_clue("blorptastic", "cat")
    assert (verdict.invalid, verdict.reason) == (False, "invented")
    assert judge("en").check_clue("purrfect", "cat").reason is None


@pytest.mark.parametrize(
    ("language", "invented", "known"),
    [
        (
            "en",
            "animal-you-ride a-big-pet IT-SAYS-NEIGH it.has.hooves you+ride+it blorptastic7 i-p-s-t-f-x-q",
            "merry-go-round Mothers-in-law tic-tac-toe jack-o’-lantern rock'n'roll U.S.A. R2D2 ho-ho-ho sun-dried",
        ),
        ("es", "animal-que-relincha se/monta/mucho", "cha-cha-chá ping-pong tic-tac"),
        ("it", "animale-che-nitrisce lo-si-cavalca", "prêt-à-porter dell'acqua usa-e-getta"),
        ("ro", "animal-care-nechează are-patru-picioare", "nu-mă-uita floarea-soarelui de-a-v-ați-ascunselea"),
    ],
)
def test_a_sentence_without_spaces_is_invented_and_a_set_phrase_is_not(language, invented, known):
    reasons = {clue: judge(language).check_clue(clue, "piano").reason for clue in f"{invented} {known}".split()}
    assert reasons == dict.fromkeys(invented.split(), "invented") | dict.fromkeys(known.split())


def test_names_and_loans_that_the_short_romanian_list_lacks_are_not_invented():
    clues = ["Nutella", "Pokémon", "vegan", "blorptastic"]
    assert [judge("ro").check_clue(clue, "pian").reason for clue in clues] == [None, None, None, "invented"]


def test_a_translation_that_is_also_a_native_word_is_not_sure():
    assert judge("en").check_clue("pâine", "bread").sure
    assert not judge("en").check_clue("pan", "bread").sure


def test_words_and_lemmas():
    spanish = judge("es")
    assert spanish.is_word("Camión")
    assert not any(map(spanish.is_word, ["camion", "elefnate", "42", ""]))
    assert {"llaves", "llave"} <= spanish.lemmas("Llaves")
    assert "botón" in spanish.lemmas("boton")


TEXT = st.text(max_size=60) | st.text("aeiostcrnlșăñ -'.1", max_size=9)


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.sampled_from(["en", "es", "it", "ro"]), TEXT, TEXT)
def test_any_text_gets_a_consistent_verdict(language, a, b):
    words = judge(language)
    verdict = words.compare(a, b)
    assert verdict == words.compare(b, a)
    assert verdict.same == (verdict.reason != "different")
    assert (verdict.reason == "identical") == (fold(a) == fold(b))
    assert (words.check_clue(a, b).reason == "the_word") == (fold(a) == fold(b))
    assert words.check_clue(a, b).invalid or not words.check_guess(a, b).same


def test_a_language_without_judge_data_works_on_lemma_and_stem():
    french = WordJudge("fr")
    assert french.compare("chevaux", "cheval").reason == "inflection"
    assert french.compare("rapide", "rapidement").reason == "family"
    assert not french.compare("chat", "chien").same


def test_a_language_needs_only_data(tmp_path, monkeypatch):
    (tmp_path / "zz").mkdir()
    (tmp_path / "zz" / "forms.txt").write_text("hundo hundoj, kato katoj  # plurals")
    monkeypatch.setattr(tables, "DATA", tmp_path)
    assert WordJudge("zz").compare("katoj", "kato").reason == "inflection"
    (tmp_path / "zz" / "rules.toml").write_text('suffixes = ["ino o"]')
    with pytest.raises(ValueError, match="ino o"):
        WordJudge("zz")


@pytest.mark.parametrize("language", ["en", "es", "it", "ro"])
def test_the_tables_do_not_contradict_each_other(language):
    data = tables.Tables(language)
    linked = [(word, head) for links in (data.lemmas, data.bases) for word in links for head in links[word]]
    assert [pair for pair in linked if not judge(language).compare(*pair).same] == []


@pytest.mark.spawns
def test_the_evaluation_prints_the_judge_beside_its_baselines():
    result = subprocess.run([sys.executable, ROOT / "bench" / "judge_eval.py"], capture_output=True, text=True)
    totals = {line[:16].strip(): line[21:].split() for line in result.stdout.splitlines() if " all " in line}
    inflection, family, typo, lookalike, traps = map(float, totals["Parlour"][:5])
    assert inflection >= 98 and family >= 85 and typo >= 96 and lookalike <= 1.5 and traps <= 20
    assert float(totals["Snowball"][2]) < typo and float(totals["Edit distance 1"][3]) > lookalike
