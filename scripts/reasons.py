"""Find every reason in the source, and write docs/building/reasons.md: `make reasons`."""

import ast
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from string import Formatter
from typing import NamedTuple

from app.engine import errors
from app.engine.field_errors import PYDANTIC_REASONS

ROOT = Path(__file__).parent.parent
FOLDERS = ("app/engine", "app/games", "app/content", "app/contract", "app/plugins", "app/server")
_HEADINGS = {
    "app/engine/machine.py": "Playing and hosting",
    "app/games": "The built-in games",
    "app/server/sessions": "Sessions and seats",
    "app/server/lessons": "Lessons",
    "app/server/access": "Tokens and limits",
    "app/engine": "Fields",
    "app/contract": "Fields",
    "app/content/packs.py": "Fields",
    "app/content/importers": "Imported files",
    "app/server/kit": "Requests and the server",
    "app/server/site": "Requests and the server",
    "": "Other features",
}
_INTRODUCTION = """\
# Reasons

Look up here any `reason` that the server or a built-in game gives, with its English sentence. The names in braces are
the keys of `params`, and [Errors](errors.md) says how to use them. `make reasons` writes this page from the source.

A row has no `code` if its sentence is a warning, a skipped item or a part of another sentence, or if the code depends
on where it is raised. That is so for a fault in a field, in a file or in HTTP itself.
"""


class Site(NamedTuple):
    """A call that makes a refusal or a message."""

    path: str
    line: int
    code: str
    reason: str
    template: str


def placeholders(template: str) -> set[str]:
    return {name for _, name, _, _ in Formatter().parse(template) if name is not None}


def read_source(*folders: str) -> dict[str, ast.Module]:
    paths = sorted(path for folder in folders for path in (ROOT / folder).rglob("*.py"))
    return {path.relative_to(ROOT).as_posix(): ast.parse(path.read_text(encoding="utf-8")) for path in paths}


def refusal_codes(source: dict[str, ast.Module]) -> dict[str, str]:
    """Name the subclasses of `Refusal`, each with its `code` where the class fixes one."""
    kinds = {name: each for name, each in vars(errors).items() if isinstance(each, type)}
    codes = {name: getattr(each, "code", "") for name, each in kinds.items() if issubclass(each, errors.Refusal)}
    for node in (node for tree in source.values() for node in tree.body if isinstance(node, ast.ClassDef)):
        for base in set(map(ast.unparse, node.bases)) & codes.keys():
            codes.setdefault(node.name, codes[base])
    return codes


def calls(source: dict[str, ast.Module]) -> Iterator[tuple[str, str, ast.Call]]:
    """Yield each call, after its file and the last name of what it calls."""
    for path, tree in source.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.Call):
                yield path, getattr(node.func, "id", "") or getattr(node.func, "attr", ""), node


def find_sites(source: dict[str, ast.Module]) -> list[Site]:
    """Find the calls that name a reason. Raises ValueError where it, or its template, cannot be read off the page."""
    codes, sites = refusal_codes(source) | {"Message": ""}, []
    for path, name, call in calls(source):
        reason = next((each.value for each in call.keywords if each.arg == "reason"), None)
        if name not in codes or reason is None or path == "app/engine/errors.py":
            continue
        template = call.args[-1]
        if isinstance(template, ast.Name):
            template = constants(source[path]).get(template.id, template)
        if not (isinstance(template, ast.Constant) and isinstance(reason, ast.Constant)):
            raise ValueError(f"{path}:{call.lineno}: a reason and its template must be literals")
        if missing := placeholders(str(template.value)) ^ _parameters(call):
            raise ValueError(f"{path}:{call.lineno}: the template and the parameters differ in {sorted(missing)}")
        code = getattr(call.args[0], "value", "") if len(call.args) > 1 else codes[name]
        sites.append(Site(path, call.lineno, str(code), str(reason.value), str(template.value)))
    return sites


def constants(tree: ast.Module) -> dict[str, ast.expr]:
    return {ast.unparse(node.targets[0]): node.value for node in tree.body if isinstance(node, ast.Assign)}


def _parameters(call: ast.Call) -> set[str]:
    return {str(each.arg) for each in call.keywords} - {"reason", "field", "retry_after"}


def _heading(site: Site) -> str:
    return next(heading for start, heading in _HEADINGS.items() if site.path.startswith(start))


def _row(site: Site) -> str:
    plain = "".join(text + (f"{{{name}}}" if name else "") for text, name, _, _ in Formatter().parse(site.template))
    cell = plain.strip().replace("\\", "\\\\").replace("|", "\\|").replace("~", "\\~")
    return f"| `{site.reason}` | {f'`{site.code}`' if site.code else ''} | {cell} |"


def page(sites: list[Site]) -> str:
    order, lines = list(_HEADINGS.values()), [_INTRODUCTION]
    once = {site.reason: site for site in sorted(sites, key=lambda site: -order.index(_heading(site)))}
    listed = sorted(once.values(), key=lambda site: (order.index(_heading(site)), site.reason))
    for heading, section in groupby(listed, _heading):
        lines += [f"## {heading}\n", "| `reason` | `code` | English |", "|---|---|---|", *map(_row, section), ""]
    lines += ["## Types and bounds of fields\n", "The English of these is pydantic's, which names them otherwise.\n"]
    lines += ["| `reason` | `params` | In pydantic |", "|---|---|---|"]
    for reason, same in groupby(sorted(PYDANTIC_REASONS, key=_our_name), _our_name):
        kinds = list(same)
        params, theirs = (", ".join(f"`{each}`" for each in names) for names in (PYDANTIC_REASONS[kinds[0]][1], kinds))
        lines.append(f"| `{reason}` | {params} | {theirs} |")
    return "\n".join(lines) + "\n"


def _our_name(kind: str) -> str:
    return PYDANTIC_REASONS[kind][0]


if __name__ == "__main__":
    (ROOT / "docs/building/reasons.md").write_text(page(find_sites(read_source(*FOLDERS))), encoding="utf-8")
