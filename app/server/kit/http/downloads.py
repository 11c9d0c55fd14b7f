"""The kinds of file that are given out."""

MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
SPREADSHEET_CONTENT = {
    "text/csv": {"schema": {"type": "string"}},
    MEDIA_TYPES["xlsx"]: {"schema": {"type": "string", "format": "binary"}},
}


def download_headers(name: str, format: str) -> dict[str, str]:
    """Give the headers of a file to save. `name` must be our own text, never a user's."""
    return {"Content-Type": MEDIA_TYPES[format], "Content-Disposition": f'attachment; filename="{name}.{format}"'}
