"""The text that a spreadsheet shows for a number in a number format.

xlfmt renders the format. The parts that it gets wrong are first replaced by quoted text: it names months and days
in English only, drops the dots of `dd.mm.yy` and the unit of `0 kg` or of a fraction, shows 0.3 as 1/3 and not 2/7,
and cuts `General` to a narrow column.
"""

import math
import re
from datetime import datetime
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from typing import cast

from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel
from xlfmt import format_value

from app.content.importers.lexicon import Locale

_QUOTED = re.compile(r'"[^"]*+"|[\\_*].|\[(?![sS]++\])[^\[\]]*+\]')
_PART = re.compile(
    _QUOTED.pattern + r"|(?P<general>general)|(?P<month>m{3,})|(?P<weekday>d{3,})|(?P<units>#(?=\.))"
    r"|(?P<literal>(?<=[dmyh])\.|\.(?=[dmy])|g)|(?P<fraction>(?:[#0]++ )?[#?]++/(?:[#?]++|\d{1,4}))",
    re.IGNORECASE,
)


def format_cell(value: float, code: str, locale: Locale, *, from_1904: bool) -> str:
    """Return the cell's text. Raises ValueError or ArithmeticError for a value that the format cannot show."""
    if not math.isfinite(value) or (value < 0 and is_date_format(code)):
        raise ValueError(value)
    if is_date_format(code) and "s" not in _QUOTED.sub("", code).lower():
        value = round(value * 86400) // 60 / 1440  # 14:05:45 shows as 14:05, which xlfmt would round up.
    # A spreadsheet keeps 15 digits, which is why it shows 0.1 + 0.2 as 0.3.
    number = Decimal(f"{value:.15g}")
    sign = "-" if number < 0 and ";" not in code else ""

    def rewrite(part: re.Match[str]) -> str:
        match part.lastgroup:
            case "general":
                return f'"{sign}{_general(abs(number))}"'
            case "fraction":
                return f'"{sign}{_fraction(abs(number), part.group())}"'
            case "month" | "weekday":
                day = cast(datetime, from_excel(max(value, 1), MAC_EPOCH if from_1904 else WINDOWS_EPOCH))
                name = locale.months[day.month - 1] if part.lastgroup == "month" else locale.weekdays[day.weekday()]
                return f'"{name[:3] if len(part.group()) == 3 else name}"'
            case "literal":
                return f'"{part.group()}"'
            case "units":
                return "0"  # 0.25, not .25
        return part.group()

    text = format_value(number, _PART.sub(rewrite, "General" if code in ("", "@") else code), from_1904)
    # A format may show nothing, as `#,###` does for 0, but an option must not vanish.
    return str(text).strip() or f"{'-' * (number < 0)}{_general(abs(number))}"


def _general(number: Decimal) -> str:
    if number and not -10 < number.adjusted() < 15:
        return str(format_value(number, "0.#####E+00")).replace(".E", "E")
    if number != number.to_integral_value():
        number = Context(prec=max(10, number.adjusted() + 1), rounding=ROUND_HALF_UP).plus(number)
    return f"{number.normalize():f}"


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
