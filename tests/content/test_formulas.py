"""Which parts of a text are formulas, and what they become."""

import pytest

from app.content.formulas import with_mathml

X_SQUARED = ["math", {}, ["msup", {}, ["mi", {}, "x"], ["mn", {}, "2"]]]


def tags(node):
    return set() if isinstance(node, str) else {node[0]}.union(*map(tags, node[2:]))


def test_a_formula_stands_among_its_text():
    assert with_mathml(r"Is \(x^2\) over $5?") == ["Is ", X_SQUARED, " over $5?"]


@pytest.mark.parametrize("text", [r"$$\frac{1}{2}$$", "\\[\\frac{1}\n{2}\\]", r"\(\mbox{a}\frac{\sen x}{2\degree}\)"])
def test_each_delimiter_is_read(text):
    (formula,) = with_mathml(text)
    assert "mfrac" in tags(formula)


@pytest.mark.parametrize(
    "text",
    [
        "$5 and $6",
        "It costs $$",
        r"\(x^2",
        r"\(\frac{1\)",
        r"\(\href{javascript:alert(1)}{x}\)",
        r"\(\newcommand{\a}{\a\a}\a\)",
        r"\(" + "x^{" * 400 + "x" + "}" * 400 + r"\)",
    ],
)
def test_money_and_what_cannot_be_read_stay_as_written(text):
    assert with_mathml(text) == [text]


def test_a_percent_sign_hides_nothing():
    assert with_mathml(r"\(5% + 1\)") == with_mathml(r"\(5\% + 1\)") != with_mathml(r"\(5\)")


def test_a_formula_holds_no_html():
    (formula,) = with_mathml(r"\(\text{<img src=x>} \eqref{a}\)")
    assert (tags(formula), "href" in str(formula)) == ({"math", "mtext", "mrow"}, False)
