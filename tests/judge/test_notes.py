from collections import Counter
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.content.catalogue import catalogue, object_terms, trait_terms
from app.content.languages import LANGUAGES
from app.engine.judge import Entry, Thing
from app.engine.vocabulary import Vocabulary
from app.judge.language import LanguageJudge
from app.judge.notes.assignment import best_pairing
from bench.notes_eval import FIXTURES, judge, read_bowl, read_points, tally
from bench.notes_eval import Case as Labelled
from bench.notes_eval import points_given as given_for

SEEDED = settings(derandomize=True, deadline=None, max_examples=150, database=None)
BOWL = "button: green, small | key: red, large | ping-pong ball: red, striped | eraser: pink | spoon: wooden"
MONEY = "£1 coin | 10 euro note | 50p coin"
BUTTONS = "button: green, small | button: red, small | key: red"


def points(language, bowl, text):
    return given_for(judge(language), Labelled(read_bowl(bowl), False, text, frozenset()))


def test_entries_keep_their_text_and_the_things_own_traits():
    bowl = read_bowl("cheie: mică, de metal | nasture: verde | dop: alb, de plastic")
    assert judge("ro").mark_note("un nasture verde, dop alb, de plastic; o cheie mica", bowl) == (
        Entry("un nasture verde", 1, ("verde",)),
        Entry("dop alb, de plastic", 2, ("alb", "de plastic")),
        Entry("o cheie mica", 0, ("mică",)),
    )


@pytest.mark.parametrize("separator", ["\n", ", ", ";", "/", " and ", " ", " - ", "\n• ", " 2. ", ". ", " + "])
def test_any_separator_will_do(separator):
    assert points("en", BOWL, separator.join(["green button", "big key", "spoon"])) == read_points("1a 2b 5")


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("key, red and white striped ball", "2 3ab"),
        ("green button red and white striped ball", "1a 3ab"),
        ("button green key red", "1a 2a"),
        ("red key (large) green button", "2ab 1a"),
        ("red button, green key", "1 2"),
        ("button, something green", "1"),
        ("key, a small, green button", "2 1ab"),
        ("red green blue small button", "1b"),
        ("red or green button", "1"),
        ("red blue green striped ball", "3b"),
        ("red and blue ball", "3"),
        ("key, not red", "2"),
        ("key with a red tag", "2"),
        ("large key with green tag", "2b"),
        ("key ring, keyring, tennis ball, cricket ball, spoon holder", ""),
        ("rubber duck, rubber band", ""),
        ("pink rubber, rubber ball", "4a 3"),
        ("buton, kye, spon", "1 2 5"),
        ("mutton, keg, spool, soon", ""),
        ("key, key, red key", "2a"),
        ("I saw a key and I saw a button", "2 1"),
        ("a spoon with a red handle, a key with a red top", "5 2a"),
        ("key button\nrubber spoon", "2 1 4 5"),
        ("", ""),
    ],
)
def test_what_an_english_note_earns(text, label):
    assert points("en", BOWL, text) == read_points(label)


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("small button, green button", "2b 1a"),
        ("two small buttons, one red and one green", "1ab 2ab"),
        ("a red button and a green one", "2a 1a"),
        ("1 key 2 button", "3 1"),
        ("2 buttons", "1 2"),
        ("red and green buttons", "2a 1a"),
    ],
)
def test_two_of_one_name_are_paired_for_the_most_points(text, label):
    assert points("en", BUTTONS, text) == read_points(label)


@pytest.mark.parametrize("separator", [", ", " "])
@pytest.mark.parametrize("wrong", [["coin", "apple", "doll"], ["walnut", "acorn", "zebra"]])
def test_wrong_entries_use_up_places(wrong, separator):
    bowl = read_bowl(BUTTONS)
    late = judge("en").mark_note(separator.join([*wrong, "key"]), bowl)
    assert late == tuple(Entry(text) for text in [*wrong, "key"])
    assert judge("en").mark_note(separator.join([*wrong[:2], "key", "coin"]), bowl)[2] == Entry("key", 2)


@pytest.mark.parametrize(
    ("language", "bowl", "text", "label"),
    [
        ("en", "yo-yo: red, blue", "red and blue yoyo", "1ab"),
        ("en", "yo-yo: red, blue", "red, blue and green yoyo", "1"),
        ("en", "mug: red and white", "red cup", "1a"),
        ("en", "mug: red and white", "red and blue cup", "1"),
        ("en", "key: red small | cup: red small | hat: red small", "red key, small cup, big red hat", "1a 2a 3"),
        ("en", "sock: small and zorpy", "zorpy sock", "1a"),
        ("en", "mug: red and white", "white and red cup", "1a"),
        ("en", "mug: dark blue", "blue cup", "1a"),
        ("en", "mug: dark blue", "light blue cup", "1"),
        ("en", "salt and pepper set | Mr. Fox | 🎲", "🎲, mr. fox, salt and pepper set", "1 2 3"),
        ("en", "plastic mouse (Jerry) | wine glass", "mice, glasses", "1"),
        ("en", "coffee filter | train", "water filter, training", ""),
        ("en", "deck of cards | Rubik's cube | pine cone", "cards, rubiks cube, ice cream cone", "1 2"),
        ("en", "tea light | memory card | lace: neon green", "tea bag, birthday card, green lace", "3a"),
        ("it", "lucidalabbra: brillante", "lucida labbra", "1"),
        ("en", "sock: red | glove: red | hat: red", "hat, sock and glove, both red", "1a 2a 3"),
        ("ro", "biscuit de câine | baton de vanilie", "biscuite pentru caini, vanilie", "1 2"),
        ("es", "botella de agua", "botella de vino", ""),
        ("en", "paper: white | pencil: short", "paper white pencil short", "1a 2a"),
        ("es", "cepillo de ropa | ficha de póquer", "cepillo de dientes, ficha de dominó", ""),
        ("es", "libro: blanco", "libro con tapas blancas", "1a"),
        ("ro", "crenguță de brad", "crenguta de bard", "1"),
        ("en", "guitar: red", "red toy guitar", "1a"),
        ("es", "caja de cerillas: roja", "una caja roja de fosforos", "1a"),
        ("es", "gafas | tiza: blanca", "funda de gafas, un trozo de tiza blanco", "2a"),
        ("es", "mono: peludo", "moño peludo", ""),
        ("es", "taza", "razon", ""),
        ("es", "llave: roja", "llave con llavero rojo", "1"),
        ("it", "biglia | tessera del domino", "biglietto, domande", ""),
        ("it", "biglietto", "biglia", ""),
        ("ro", "lupă | iepure: pufos", "dupa, iepurele pufoasa", "2a"),
        ("ro", "mărțișor", "martisoare", "1"),
        ("en", "sponge | hanger | necklace | umbrella", "spunge, hangar, neckless, umbre", "1 2 3 4"),
        ("en", "crown | watch | candle | sock", "crow, witch, handle, sack", ""),
        ("es", "taza: negra", "tasa negar", "1a"),
        ("it", "palla | penna", "pala, pena", "2"),
        ("en", "key: red | duck: yellow", "redkey, yellow duck toy", "1a 2a"),
        ("en", "ankle bracelet: rusty | battery: leaking", "rusted anklet, leaky battery", "1a 2a"),
        ("en", "pen: chewed cap | sieve: small holes", "chewed biro, small strainer", "1a 2"),
        ("es", "tapón de oídos | palo de helado", "tapones, helado", "1"),
        ("en", "box 1 | box 12 | box 2", "box 13, box 12. zebra", "2"),
        ("en", "key: red | cup: red | sock: red", "red: key, cup\nsock", "1a 2a 3"),
        ("en", "key: red | cup: red | sock: red", "Red things:\nkey\ncup\n\nsock", "1a 2a 3"),
        ("en", "key: red | cup: red | sock: red", "two red things, a key and a cup, and a sock", "1a 2a 3"),
        ("en", "key: red | cup: red | sock: red", "sock\nkey, cup, all red", "1a 2a 3"),
        ("en", "key: red | cup: blue", "red: key, blue cup", "1a 2"),
        ("es", "llave: roja | botón: rojo", "una llave y un botón rojos", "1a 2a"),
        ("es", "llave: roja | tijeras: rojas", "una llave y unas tijeras rojas", "1 2a"),
        ("es", "linterna: grande | goma: pequeña", "linterna, pequeña, goma", "1 2"),
        ("en", "key: red | cup: red | sock: red", "sock, key and cup both red", "1a 2a 3"),
        ("en", "key: red | cup: red | sock: red", "sock; the key and the cup were red", "1a 2a 3"),
        ("en", "key: red | cup: red | sock: red", "sock, key and cup red", "1 2a 3"),
        ("en", "key: red | cup: red", "key\ncup, all red", "1 2a"),
        ("ro", "ac: roz, mare | scoică: roz, mare", "acul si scoica, ambele roz si mari", "1ab 2ab"),
        ("it", "razzo: giallo | sega: gialla | ago: giallo | pila", "ago. razzo, pila e sega gialli", "1a 2a 3 4"),
        ("es", "llave: verde | botón: verde", "llave, botón con dos agujeros verde", "1 2a"),
        ("es", "globo: de rayas | taza: de rayas", "globo y taza rayas", "1 2a"),
        ("es", "coche | pera: verde | chupete", "me acuerdo del coche, de la pera verde y del chupete", "1 2a 3"),
        ("es", "gafas | funda", "una funda, de gafas", "2"),
        ("es", "cepillo de dientes | taza", "taza, cepillo de di", "1 2"),
        ("en", "pepper: green | key", "key, green pep", "1a 2"),
        ("en", "pepper: green | key", "green pep, key", "2"),
        ("en", "pencil | candle", "candle, pen", "2"),
        ("es", "cepillo de uñas | cepillo de ropa", "cepillo de uñas", "1"),
        ("it", "colla: senza tappo", "colla senza il tappo", "1a"),
        ("it", "calamita di Venezia", "calamita da frigo", "1"),
        ("ro", "vacă de cauciuc", "o vaca de jucarie", "1"),
        ("en", "snail shell | teething ring | pencil pot", "shell, ring, pencil", "1 2"),
        ("it", "macchinina Ferrari: rossa | bustina di camomilla", "ferrari rossa, camomilla", "1a 2"),
        ("en", "jar of Marmite | tin of Nivea", "jar of jam, nivea", "2"),
        ("it", "cubo di Rubik", "cubo di ghiaccio", ""),
        ("es", "rodillo: grande", "pues había lo de amasar, grande", "1a"),
        ("ro", "zar: mare", "zar urias", "1a"),
        ("en", "Red Wine Cork | key", "wine", "1"),
        ("en", "wine cork | wine glass | birthday candle", "wine, birthday card", ""),
        ("en", "key | £1 coin | 10 euro note | cup", "cup, key, £1 10 euro", "1 2 3 4"),
        ("it", "candela | forbici", "una candela, delle forbici", "1 2"),
        ("es", "mando: sin pilas | pila", "el mando, que no tenía pilas", "1a"),
        ("es", "tirita: de dinosaurios", "tirita dinosaurio", "1a"),
        ("es", "jabón: rojo | taza: roja | pez: rojo", "rojos eran el jabón y la taza. pez", "1a 2a 3"),
        ("en", "key: large | cup: large | sock: small", "big ones - key, cup. small ones - sock", "1a 2a 3a"),
        ("en", "sharpener: metal, silver", "silver sharpener", "1b"),
        ("en", "train | boat | thimble | shoe", "trane, bote, fimble, shoo", "1 2 3 4"),
        ("es", "canica: azul, lisa | pez | taza", "1 pez 2 canica azul y lisa 3 taza", "1ab 2 3"),
    ],
)
def test_players_own_objects_and_near_misses(language, bowl, text, label):
    assert points(language, bowl, text) == read_points(label)


@pytest.mark.parametrize(
    ("language", "bowl", "text", "thing"),
    [
        *[("en", MONEY, text, 0) for text in ("£1", "1£", "£1.00", "a quid", "one pound", "pound coin", "coin (£1)")],
        *[("en", MONEY, text, 1) for text in ("10 euro", "€10", "10€", "ten euros", "10 Euro note", "banknote")],
        *[("en", MONEY, text, 2) for text in ("50p", "50 pence", "fifty pence", "£0.50", "50p coin")],
        *[("en", MONEY, text, None) for text in ("2€", "£2 coin", "€20 note", "a tenner", "euro coin")],
        ("en", "coin | banknote", "50p", 0),
        ("en", "coin | banknote", "a fiver", 1),
        ("es", "moneda de 2 euros | moneda de 20 céntimos", "0,20 €", 1),
        ("es", "billete de 10 euros", "billete de 20", None),
        ("it", "moneta da 2 euro | banconota da 5 euro", "2€", 0),
        ("ro", "monedă de 50 de bani | bancnotă de 1 leu", "un leu", 1),
        ("ro", "leu de pluș | cheie", "un leu", 0),
        ("en", "AirPods case | Petri dish", "airpods", 0),
        ("en", "airpods case | petri dish", "airpods", 0),
        ("en", "AirPods case | Petri dish", "the petri thing", 1),
        ("es", "llave | pelota de golf", "golf", 1),
        ("en", "house key | toy giraffe", "🦒", 1),
        ("en", "button: red | button: blue", "🔵 button", 1),
        ("it", "chiave | ombrello", "☂️", 1),
        ("ro", "cheie | ceas", "⌚ ceas", 1),
        ("es", "llave | reloj", "🍌", None),
        ("en", "tennis ball | football", "⚽", 1),
        ("it", "pallina da tennis | chiave", "🏀", None),
        ("en", "key | doughnut", "donut (yum)", 1),
        ("en", "key | pencil", "pencil holder", None),
    ],
)
def test_an_amount_an_emoji_or_a_word_of_its_own_names_a_thing(language, bowl, text, thing):
    assert judge(language).identify(text, read_bowl(bowl)) == thing
    assert judge(language).mark_note(text, read_bowl(bowl))[0].thing == thing


@pytest.mark.parametrize("line", ["£1", "50p", "42", "x", "😂", "???", "no idea", "lol"])
def test_a_line_is_never_lost_or_glued_to_the_one_above(line):
    marked = judge("en").mark_note(f"batery\n{line}\nkey", read_bowl("battery | key | cup"))
    assert marked == (Entry("batery", 0), Entry(line), Entry("key", 1))


def test_a_line_of_chatter_costs_no_place():
    assert judge("en").mark_note("ummm ok\nkey", [Thing("key")]) == (Entry("key", 0), Entry("ummm ok"))


def test_an_emoji_is_an_entry_of_its_own():
    assert points("en", BOWL, "spoon, red key ❤️, 🍌🏓") == read_points("5 2a 3")


@pytest.mark.parametrize(
    ("text", "thing"),
    [
        ("the key", 2),
        ("blue key", 2),
        ("green button", 0),
        ("small button", None),
        ("button", None),
        ("key or green button", None),
        ("key coin", None),
        ("key, walnut", None),
        ("red", None),
        ("", None),
    ],
)
def test_a_guess_names_one_thing(text, thing):
    assert judge("en").identify(text, read_bowl(BUTTONS)) == thing


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_form_of_every_built_in_object_names_it(language):
    forms = {terms.key: terms.forms for terms in object_terms(language)}
    for turn, each in enumerate(catalogue(language).objects):
        traits = tuple(choice[turn % len(choice)].text for choice in each.choices)
        for form in (each.name, *forms[each.key]):
            text = f"{form}, {', '.join(traits)}"
            assert judge(language).mark_note(text, [Thing(each.name, traits)]) == (Entry(text, 0, traits),)


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_form_of_an_object_that_players_may_bring_names_it(language):
    brought = [(terms.name, form) for terms in object_terms(language) if not terms.dealt for form in terms.forms]
    assert [form for name, form in brought if judge(language).identify(form, [Thing(name)]) is None] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_built_in_objects_are_told_apart(language):
    bowl = [Thing(each.name) for each in catalogue(language).objects]
    assert [judge(language).identify(thing.name, bowl) for thing in bowl] == list(range(len(bowl)))


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_form_of_a_trait_earns_it(language):
    name = catalogue(language).objects[0].name
    for terms in trait_terms(language):
        bowl = [Thing(name, terms.forms[:1])]
        missed = [form for form in terms.forms if not judge(language).mark_note(f"{name}, {form}", bowl)[0].traits]
        assert missed == []


def test_a_language_without_data_still_has_its_notes_marked():
    marked = LanguageJudge(Vocabulary("zz")).mark_note("knopf grun, korken", read_bowl("Korken | Knopf: grün"))
    assert marked == (Entry("knopf grun", 1, ("grün",)), Entry("korken", 0))


@pytest.mark.parametrize(
    ("folder", "exact", "guesses"),
    [
        ("tuning", 0.96, 0.95),
        ("ordinary", 0.98, 0.95),
        ("demanding", 0.7, 0.95),
        ("slangy-tuning", 0.95, 0.95),
        ("slangy", 0.9, 0.8),
        ("slangy-blind", 0.93, 0.95),
    ],
)
def test_labelled_notes_are_marked_no_worse(folder, exact, guesses):
    counts = sum((tally(file, [], show_misses=True) for file in FIXTURES.glob(f"{folder}/*.txt")), Counter())
    assert counts["exact notes"] / counts["notes"] >= exact
    assert counts["false"] / counts["given"] < 0.005
    assert counts["exact guesses"] / counts["guesses"] >= guesses


WORDS = "key keys button rubber cork red small striped of de with con and y a un two 2 no one , ; \n ( zq saw toy"
PHRASES = st.lists(st.sampled_from(WORDS.split(" ")) | st.text(max_size=4), max_size=12).map(" ".join)
NAMES = st.sampled_from(["key", "button", "cork"]) | PHRASES
THINGS = st.builds(Thing, NAMES, st.lists(PHRASES, max_size=2).map(tuple), st.lists(NAMES, max_size=1).map(tuple))


@SEEDED
@given(st.sampled_from(["en", "es"]), PHRASES, st.lists(THINGS, max_size=4))
def test_any_note_against_any_bowl_keeps_the_rules(language, text, bowl):
    entries = judge(language).mark_note(text, bowl)
    named = [entry for entry in entries if entry.thing is not None]
    assert len({entry.thing for entry in named}) == len(named)
    assert all(entry.thing is None for entry in entries[len(bowl) :])
    assert all(set(entry.traits) <= set(bowl[entry.thing].traits) for entry in named)
    assert all(entry.text in " ".join(text.split()) for entry in entries)
    assert judge(language).identify(text, bowl) in (None, *range(len(bowl)))


ODD_NAMES = (
    "salt and pepper|salt|key|key ring|red ball|ball|orange|cork|Paris, France|Paris|C++|C#|the|no|blorp|blorps"
    "|caja de té|caja|thing 1|thing 12|1984|Mr. Fox|no. 5 (spare)|a; b|moño|mono"
)
ODD_TRAITS = "red|small|orange|cork|not red|dark|dark blue|zorpy|2 holes|?!|one|gold|silver|de goma"
ODD_THINGS = st.builds(
    Thing,
    st.sampled_from(ODD_NAMES.split("|")),
    st.lists(st.sampled_from(ODD_TRAITS.split("|")), max_size=3, unique=True).map(tuple),
)


@SEEDED
@given(
    st.sampled_from(LANGUAGES),
    st.lists(ODD_THINGS, min_size=2, max_size=8, unique_by=lambda thing: thing.name),
    st.sampled_from(["{name} {spaced}", "{spaced} {name}", "- {name}, {listed}", "{name} ({listed})"]),
)
def test_exact_copies_earn_full_marks_in_any_bowl(language, bowl, layout):
    lines = [
        layout.format(name=each.name, spaced=" ".join(each.traits), listed=", ".join(each.traits)) for each in bowl
    ]
    marked = judge(language).mark_note("\n".join(lines), bowl)
    assert sum(1 + len(each.traits) for each in marked if each.thing is not None) == sum(
        1 + len(thing.traits) for thing in bowl
    )
    assert [judge(language).identify(thing.name, bowl) for thing in bowl] == list(range(len(bowl)))


def test_every_alias_of_the_fullest_bowl_names_its_thing():
    bowl = [Thing(f"n{one}", (), tuple(f"{'long ' * 38}{one} {other}" for other in range(12))) for one in range(24)]
    assert [judge("en").identify(thing.aliases[-1], bowl) for thing in bowl] == list(range(24))


@SEEDED
@given(st.lists(st.dictionaries(st.integers(0, 4), st.integers(1, 9)), max_size=5))
def test_no_pairing_beats_the_one_chosen(weights):
    pairing = best_pairing(weights)
    best = max(
        sum(row.get(column, 0) for row, column in zip(weights, order, strict=False)) for order in permutations(range(5))
    )
    assert len(set(pairing.values())) == len(pairing)
    assert sum(weights[row][column] for row, column in pairing.items()) == best
