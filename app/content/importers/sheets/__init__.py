"""Tables, from CSV, workbooks and Word.

1. `rows` or `workbook` gives cells, which `cell_format` shows as a spreadsheet would.
2. `questions` finds the headers. `columns` reads the roles that they name, and `guessing` works out the rest.
3. `section` reads the rows under each header.
"""

from app.content.importers.archive import Archive
from app.content.importers.report import Report
from app.content.importers.sheets.rows import Table


def read_workbook(archive: Archive, report: Report) -> list[Table]:
    """Give a workbook's sheets. Its reader is loaded only now, since openpyxl and what it imports take 25 MB."""
    from app.content.importers.sheets.workbook import Workbook

    return list(Workbook(archive, report).tables())
