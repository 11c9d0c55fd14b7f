"""A workbook stores a number and a format. This gives the text that the two show."""

import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

from app.content.importers.lexicon import Locale

_TOKEN = re.compile(
    r'"[^"]*+"|\\.|[_*].|\[[^\[\]]*+\]|general|am/pm|y+|m+|d+|h+|s+'
    r"|(?:[#0]++ )?\?++/(?:\?++|\d{1,4})|[#0?]++/[#?]++|[#0?][#0?,]*+(?:\.[#0?]*+)?(?:e[+-]0++)?|\.[#0]++|.",
    re.IGNORECASE | re.DOTALL,
)
_DIGITS = re.compile(r"\.?[#0?]")
_ELAPSED = re.compile(r"\[(h+|m+|s+)\]")
_ROUNDING = Context(prec=700, rounding=ROUND_HALF_UP)
_SECONDS = {"h": 3600, "m": 60, "s": 1}


@lru_cache(maxsize=256)
def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code[:255]):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _is_time_part(token: str) -> bool:
    return token[0] in "ymdhsYMDHS" or bool(_ELAPSED.fullmatch(token.lower()))


@lru_cache(maxsize=256)
def is_date(code: str) -> bool:
    return any(map(_is_time_part, _sections(code)[0]))


def format_cell(value: float, code: str, writing: Locale, *, from_1904: bool) -> str:
    """Raises ValueError or ArithmeticError for a value that the format cannot show."""
    sections = _sections(code)
    if is_date(code):
        return _moment(value, sections[0], writing, from_1904)
    # A spreadsheet keeps 15 digits, which is why it shows 0.1 + 0.2 as 0.3.
    number = Decimal(f"{value:.15g}")
    if not number.is_finite():
        raise ValueError(value)
    section = 1 if number < 0 and len(sections) > 1 else 2 if number == 0 and len(sections) > 2 else 0
    tokens = sections[section] if sections[section] not in ([], ["@"]) else ["General"]
    sign = "-" if number < 0 and section == 0 else ""
    number = abs(number) * (100 if "%" in tokens else 1)
    places = [index for index, token in enumerate(tokens) if _DIGITS.match(token)]
    pieces = [_general(number) if token.lower() == "general" else _literal(token) for token in tokens]
    if len(places) == 1:
        pieces[places[0]] = _number(number, tokens[places[0]])
    elif places:
        # A mask such as 000-000 is filled from the right.
        digits = _number(number, "0" * sum(tokens[index].count("0") for index in places))
        for index in reversed(places[1:]):
            width = len(tokens[index])
            digits, pieces[index] = digits[:-width], digits[-width:]
        pieces[places[0]] = digits
    return sign + "".join(pieces).strip()


def _literal(token: str) -> str:
    if len(token) == 1:
        return token
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    return {'"': token[1:-1], "\\": token[1:], "_": "", "*": "", "[": ""}.get(token[0], token)


def _general(number: Decimal) -> str:
    if number and not -10 < number.adjusted() < 15:
        return _number(number, "0.#####E+00")
    if number != number.to_integral_value():
        number = Context(prec=max(10, number.adjusted() + 1), rounding=ROUND_HALF_UP).plus(number)
    return f"{number.normalize():f}"


def _number(number: Decimal, pattern: str) -> str:
    if "/" in pattern:
        return _fraction(number, pattern)
    pattern, scientific, exponent_pattern = pattern.upper().partition("E")
    if scientific:
        exponent = number.adjusted() if number else 0
        if _number(number.scaleb(-exponent), pattern).startswith("10"):
            exponent += 1
        return f"{_number(number.scaleb(-exponent), pattern)}E{exponent:+0{len(exponent_pattern)}d}"
    whole_pattern, _, decimals_pattern = pattern.partition(".")
    thousands = len(whole_pattern) - len(whole_pattern.rstrip(","))
    rounded = number.scaleb(-3 * thousands).quantize(Decimal(1).scaleb(-len(decimals_pattern)), context=_ROUNDING)
    whole, _, decimals = format(rounded, ",f" if "," in whole_pattern.rstrip(",") else "f").partition(".")
    decimals = decimals.rstrip("0").ljust(decimals_pattern.count("0"), "0")
    return whole.zfill(whole_pattern.count("0")) + (f".{decimals}" if decimals else "")


def _fraction(number: Decimal, pattern: str) -> str:
    whole = int(number) if " " in pattern else 0
    rest = Fraction(number) - whole
    below = pattern.rpartition("/")[2]
    if below.isdecimal():
        top, bottom = round(rest * int(below)), int(below)
    else:
        top, bottom = rest.limit_denominator(10 ** len(below) - 1).as_integer_ratio()
    if top % bottom == 0:
        return str(whole + top // bottom)
    return f"{whole} {top}/{bottom}" if whole else f"{top}/{bottom}"


def _moment(serial: float, tokens: list[str], writing: Locale, from_1904: bool) -> str:
    if serial < 0:
        raise ValueError(serial)
    # The 1900 system counts a 29 February that year, so its earlier days start one later.
    epoch = datetime.fromisoformat("1904-01-01" if from_1904 else "1899-12-31" if serial < 60 else "1899-12-30")
    decimals = max((len(token) - 1 for token in tokens if token.startswith(".0")), default=0)
    seconds = round(serial * 86400, decimals)
    moment = epoch + timedelta(seconds=seconds)
    lowered = [token.lower() for token in tokens]
    units = {index: token.strip("[]")[0] for index, token in enumerate(lowered) if _is_time_part(token)}
    order = ["", *units.values(), ""]
    pieces = list(map(_literal, tokens))
    for place, (index, unit) in enumerate(units.items()):
        width = len(lowered[index])
        if lowered[index].startswith("["):
            pieces[index] = str(int(seconds // _SECONDS[unit])).zfill(width - 2)
        elif unit == "m" and width <= 2 and (order[place] == "h" or order[place + 2] == "s"):
            pieces[index] = str(moment.minute).zfill(width)
        elif unit == "y":
            pieces[index] = str(moment.year)[-2 if width <= 2 else 0 :]
        elif unit in "md" and width > 2:
            name = writing.months[moment.month - 1] if unit == "m" else writing.weekdays[moment.weekday()]
            pieces[index] = name[:3] if width == 3 else name
        else:
            hour = (moment.hour % 12 or 12) if "am/pm" in lowered else moment.hour
            count = {"m": moment.month, "d": moment.day, "h": hour, "s": moment.second}[unit]
            pieces[index] = str(count).zfill(min(width, 2))
    for index, token in enumerate(lowered):
        if token == "am/pm":
            pieces[index] = "AM" if moment.hour < 12 else "PM"
        elif token.startswith(".0"):
            pieces[index] = f".{moment.microsecond:06d}"[: len(token)]
    return "".join(pieces).strip()
