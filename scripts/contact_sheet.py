"""Render the built-in pictures as PNG contact sheets, to be checked by eye.

python scripts/contact_sheet.py OUT                   every object once, and the cards
python scripts/contact_sheet.py OUT --only cup sock   every picture of these objects
"""

import argparse
import shutil
from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path
from random import Random

from playwright.sync_api import sync_playwright

from app.content.object_kinds import kinds
from app.content.pictures import card_names, card_svg, object_names, object_svg

COLUMNS = 10
GAP = 6


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path, help="the folder for the sheets")
    parser.add_argument("--only", nargs="+", choices=kinds(), metavar="OBJECT", help="keys of objects.toml")
    parser.add_argument("--trait", help="deal this trait, such as small, wherever an object can have it")
    parser.add_argument("--seed", type=int, default=0, help="another seed deals other traits")
    parser.add_argument("--width", type=int, default=150, help="of one picture, in pixels")
    parser.add_argument("--rows", type=int, default=6, help="on one sheet")
    parser.add_argument("--no-labels", action="store_true", help="to test that the pictures speak alone")
    return parser.parse_args()


def deal(trait: str | None, seed: int) -> Iterator[str]:
    """One picture's name for each object."""
    lot = Random(seed)
    for key in kinds():
        names = list(object_names(key))
        yield lot.choice([name for name in names if trait in name.split("_")] or names)


def sheet_html(names: list[str], width: int, labels: bool) -> str:
    cells = "".join(
        f'<div><img width="{width}" src="data:image/svg+xml;base64,'
        f'{b64encode(object_svg(name) or card_svg(name) or b"").decode()}">'
        f"<br>{name.replace('_', ' ') if labels else ''}</div>"
        for name in names
    )
    return (
        f'<body style="margin:{GAP}px;display:grid;grid-template-columns:repeat({COLUMNS},{width}px);'
        f'gap:{GAP}px;font:11px sans-serif;text-align:center">{cells}</body>'
    )


def main() -> None:
    arguments = parse_arguments()
    if arguments.only:
        groups = {"objects": [name for key in arguments.only for name in object_names(key)]}
    else:
        groups = {"objects": list(deal(arguments.trait, arguments.seed)), "cards": list(card_names())}
    per_sheet = COLUMNS * arguments.rows
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": COLUMNS * (arguments.width + GAP) + GAP, "height": 100})
        for group, names in groups.items():
            for number, start in enumerate(range(0, len(names), per_sheet), 1):
                shown = names[start : start + per_sheet]
                page.set_content(sheet_html(shown, arguments.width, labels=not arguments.no_labels))
                path = arguments.out / f"{group}-{number}.png"
                page.screenshot(path=path, full_page=True)
                print(path)
        browser.close()


if __name__ == "__main__":
    main()
