"""Every refusal in the source names its rule, and every rule is translated and listed."""

import ast
import tomllib
from collections import defaultdict
from string import Formatter

import pytest

from app.content.languages import DEFAULT_LANGUAGE, LANGUAGES
from app.engine import Message
from app.engine.field_errors import PYDANTIC_REASONS
from app.plugins.translations import Translator
from scripts import reasons
from scripts.reasons import ROOT, find_sites, placeholders

EXAMPLE = "examples/lowest-number/lowest_number"
OTHERS = [each for each in LANGUAGES if each != DEFAULT_LANGUAGE]
GENERAL = {"invalid_move", "invalid_request", "conflict", "invalid_value", "warning"}
# Besides refusals, these carry a sentence to a caller. A validator raises `ValueError`.
CARRIERS = {"ValueError", "UnusableFile", "FileTooLarge", "TargetRefused"}
# What these files raise is for an operator, an author, the log or an LTI page, and is in no problem.
NOT_FOR_CALLERS = {
    ("ValueError", "app/engine/random.py"),
    ("ValueError", "app/content/catalogue.py"),
    ("ValueError", "app/content/pictures/drawings.py"),
    ("ValueError", "app/contract/fill_examples.py"),
    ("ValueError", "app/server/lti/claims.py"),
    ("ValueError", "app/server/lti/platform_keys.py"),
    ("ValueError", "app/server/lti/registration.py"),
    ("TargetRefused", "app/server/lti/registration.py"),
    ("Locked", "app/server/deliveries/queries.py"),
    ("Locked", "app/server/webhooks/queries.py"),
}


@pytest.fixture(scope="module")
def source():
    return reasons.read_source(*reasons.FOLDERS, EXAMPLE)


@pytest.fixture(scope="module")
def sites(source):
    return find_sites(source)


def is_plain(sentence, constants):
    """Whether an expression is written as a plain string. A name or an attribute may hold a `Message`."""
    if isinstance(sentence, ast.Name):
        return sentence.id in constants and is_plain(constants[sentence.id], {})
    if isinstance(sentence, ast.Call):
        return ast.unparse(sentence.func).rpartition(".")[2] in ("str", "format", "join")
    if isinstance(sentence, ast.IfExp):
        return is_plain(sentence.body, constants) or is_plain(sentence.orelse, constants)
    return isinstance(sentence, ast.Constant | ast.JoinedStr | ast.BinOp)


def unnamed_refusals(source):
    watched = reasons.refusal_codes(source).keys() | CARRIERS
    return [
        f"{path}:{call.lineno}"
        for path, name, call in reasons.calls(source)
        if name in watched and call.args and (name, path) not in NOT_FOR_CALLERS
        if not any(each.arg == "reason" for each in call.keywords)
        if is_plain(call.args[-1 if name == "Conflict" else 0], reasons.constants(source[path]))
    ]


def home_of(path):
    """The pattern of the files that translate a module's reasons."""
    if path.startswith(("app/games/", EXAMPLE)):
        return "/".join(path.split("/")[:3]) + "/text/{}.toml"
    return "app/content/data/{}/reasons.toml"


def needed(sites):
    """The parameters of each reason, by the files that must translate it. The server's serve any game."""
    homes = defaultdict(dict)
    servers = homes[home_of("")]
    servers.update({reason: set(names) for reason, names in PYDANTIC_REASONS.values()})
    for site in sorted(sites, key=lambda site: home_of(site.path) != home_of("")):
        names = placeholders(site.template)
        assert servers.get(site.reason, names) == names, f"{site.reason} has two sets of parameters"
        if site.reason not in servers:
            homes[home_of(site.path)][site.reason] = names
    return homes


def translations(home, language):
    return tomllib.loads((ROOT / home.format(language)).read_text("utf-8")).get("reasons", {})


def test_every_refusal_has_a_reason(source):
    assert unnamed_refusals(source) == []


@pytest.mark.parametrize(
    "code",
    [
        "raise NotFound('Gone.')",
        "raise Conflict('taken', f'{name} is taken.')",
        "WHY = 'No.'\nraise Forbidden(WHY)",
        "class Late(InvalidMove): ...\nraise Late(str(error), field='step')",
        "raise ValueError('must be ' + other)",
    ],
)
def test_a_refusal_with_no_reason_is_found(code):
    assert len(unnamed_refusals({"new.py": ast.parse(code)})) == 1


@pytest.mark.parametrize(
    "code",
    [
        "NotFound(f'No {name}.', reason='gone')",
        "NotFound('Gone.', reason=why)",
        "NotFound('No {name}.', reason='gone')",
        "NotFound('Gone.', reason='gone', word=secret)",
    ],
)
def test_a_template_is_a_literal_that_shows_just_its_parameters(code):
    with pytest.raises(ValueError, match=r"new\.py:1"):
        find_sites({"new.py": ast.parse(code)})


def test_our_games_warn_with_reasons(source):
    returns = [
        ast.unparse(node.returns)
        for path, tree in source.items()
        for node in ast.walk(tree)
        if path.startswith("app/games/") and isinstance(node, ast.FunctionDef) and node.name == "warnings"
    ]
    assert set(returns) == {"list[Message]"}  # which mypy holds them to


def test_a_reason_has_one_template(sites):
    templates = defaultdict(set)
    for site in sites:
        templates[site.reason].add(site.template)
    assert {reason: each for reason, each in templates.items() if len(each) > 1} == {}
    assert GENERAL.isdisjoint(templates)


@pytest.mark.parametrize("language", OTHERS)
def test_each_reason_has_a_translation_with_its_placeholders_and_there_are_no_others(sites, language):
    for home, expected in needed(sites).items():
        found = {reason: placeholders(template) for reason, template in translations(home, language).items()}
        assert found == expected, home.format(language)


@pytest.mark.parametrize("language", OTHERS)
def test_each_translation_can_be_filled_in(sites, language):
    for home, expected in needed([site for site in sites if not site.path.startswith(EXAMPLE)]).items():
        package = home.partition("/text/")[0].replace("/", ".") if home.startswith("app/games/") else None
        templates = translations(home, language)
        for reason, names in expected.items():
            said = Translator(language, package).explain(Message.verbatim("", reason, dict.fromkeys(names, 2)))
            assert said.language == language, reason
            specs = [spec for _, _, spec, _ in Formatter().parse(templates[reason]) if spec]
            assert all(spec.count("|") < (3 if language == "ro" else 2) for spec in specs), reason


def test_the_list_of_reasons_is_that_of_the_code(sites):
    page = reasons.page([site for site in sites if not site.path.startswith(EXAMPLE)])
    assert (ROOT / "docs/building/reasons.md").read_text("utf-8") == page, "run `make reasons`"
