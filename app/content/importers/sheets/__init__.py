"""Tables, from CSV and workbooks: `rows` and `workbook` give cells, `columns` their roles, `questions` the rest."""
