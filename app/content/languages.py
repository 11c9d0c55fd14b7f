"""List the languages and read their data files. Each is a folder under `data/`, so adding one takes no code."""

from collections.abc import Iterator
from pathlib import Path

DATA = Path(__file__).parent / "data"
DEFAULT_LANGUAGE = "en"
LANGUAGES = tuple(sorted(path.parent.name for path in DATA.glob("*/phrases.toml")))


def read_rows(language: str, file_name: str) -> Iterator[list[str]]:
    """Yield the `|`-separated cells of each line of a data file, without comments and blank lines."""
    for line in (DATA / language / file_name).read_text(encoding="utf-8-sig").splitlines():
        if line.strip() and not line.startswith("#"):
            yield [cell.strip() for cell in line.split("|")]


def split_list(cell: str) -> tuple[str, ...]:
    return tuple(item.strip() for item in cell.split(",") if item.strip())
