"""The form that a teacher fills with questions and imports."""

from typing import Literal

from app.content.importers.lexicon import lexicon
from app.content.spreadsheet import Sheet, write_csv, write_xlsx

_WIDTHS = (60, 24, 24, 24, 24, 14)
_HELP_WIDTH = 120


def question_template(language: str, format: Literal["csv", "xlsx"]) -> bytes:
    """Write the template: a header alone. It has no sample row, which would end up in the class's quiz."""
    texts = lexicon(language).template
    if format == "csv":
        return write_csv([texts.header])
    return write_xlsx(
        [
            Sheet(texts.sheet, [texts.header], widths=_WIDTHS, text_columns=True),
            Sheet(texts.help_sheet, [[line] for line in texts.help], widths=[_HELP_WIDTH]),
        ]
    )
