"""Tables, from CSV, workbooks and Word.

1. `rows` or `workbook` gives cells, which `cell_format` shows as a spreadsheet would.
2. `questions` finds the headers. `columns` reads the roles that they name, and `guessing` works out the rest.
3. `section` reads the rows under each header.
"""
