"""What programs use besides the HTTP contract: Python and JavaScript names, the command's flags and the settings."""

import ast
import importlib
import inspect
import re

import typer

import app.client
import parlour_client
from app.cli.main import cli
from app.settings import Settings
from tests.support.paths import ROOT

# Every name that these modules define is public, with its members and parameters.
PUBLIC_MODULES = [
    *(f"app.engine.{name}" for name in ("bot", "context", "errors", "game", "judge", "model", "random", "seats")),
    *(f"app.engine.{name}" for name in ("shapes", "text", "vocabulary")),
    *(f"app.games.{game}.{name}" for game in ("bowl_memory", "one_word", "suit_quiz") for name in ("actions", "views")),
    "app.content.template",
]
# The machine that runs a game. Its names keep importing; what is inside them is no author's business.
MACHINE_MODULES = [f"app.engine.{name}" for name in ("codec", "commands", "machine", "replay", "sight", "table")]
PUBLIC_PACKAGES = ["app.engine", "app.engine.testing", "app.environment", "app.content.importers"]  # by their `__all__`
PUBLIC_NAMES = ["app.api.app.create_app", "app.games.registry.GAMES", "app.settings.Settings"]
SDK = ROOT / "clients/javascript"


def surface():
    """Each name, with its parameters in order where it takes any. A required one ends in `!`."""
    found = {f"PARLOUR_{name.upper()}": [] for name in Settings.model_fields}
    for client in (app.client, parlour_client):
        for name in client.__all__:
            found.update(_python(f"{client.__name__}.{name}", getattr(client, name)))
    found.update(_command("parlour", typer.main.get_command(cli)))
    return found | imports() | dict(_javascript())


def imports():
    """What a game's author, or a program that embeds the server, imports."""
    paths = [f"{module}.{name}" for module in PUBLIC_MODULES for name in _defined_in(module)]
    for package in PUBLIC_PACKAGES:
        paths += [f"{package}.{name}" for name in getattr(importlib.import_module(package), "__all__", ())]
    found = {f"{module}.{name}": [] for module in MACHINE_MODULES for name in _defined_in(module)}
    for path in paths + PUBLIC_NAMES:
        module, _, name = path.rpartition(".")
        found.update(_python(path, getattr(importlib.import_module(module), name)))
    return found


def _defined_in(module):
    """The public names that a module defines itself, as against those that it imports."""
    for node in ast.parse(inspect.getsource(importlib.import_module(module))).body:
        match node:
            case (
                ast.FunctionDef(name=name)
                | ast.ClassDef(name=name)
                | ast.Assign(targets=[ast.Name(id=name)])
                | ast.AnnAssign(target=ast.Name(id=name))
            ) if not name.startswith("_"):
                yield name


def _python(name, value):
    if inspect.isfunction(value):
        parameters = inspect.signature(value).parameters.values()
        yield (
            name,
            [_parameter(each) for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)],
        )
        return
    yield name, []
    for base in reversed(value.__mro__) if inspect.isclass(value) else ():
        if base.__module__.startswith(("app.", "parlour_client.")):
            for member, inner in {**dict.fromkeys(vars(base).get("__annotations__", ())), **vars(base)}.items():
                if member == "__init__" or not member.startswith(("_", "model_")):
                    yield from _python(f"{name}.{member}", inner if inspect.isfunction(inner) else None)


def _parameter(parameter):
    by_name = "--" if parameter.kind is parameter.KEYWORD_ONLY else ""
    return by_name + parameter.name + ("!" if parameter.default is parameter.empty else "")


def _command(name, command):
    yield name, [flag + "!" * each.required for each in command.params for flag in (*each.opts, *each.secondary_opts)]
    for inner, subcommand in getattr(command, "commands", {}).items():
        yield from _command(f"{name} {inner}", subcommand)


def _javascript():
    """What the SDK's index.d.ts exports, with each one's members, as tsc has declared them in types/."""
    declared = "".join(path.read_text("utf-8") for path in SDK.glob("types/*.d.ts"))
    declared = re.sub(r"/\*\*.*?\*/", "", declared, flags=re.DOTALL)
    exported = re.findall(r"^export (?:type )?\{(.*?)\}", (SDK / "index.d.ts").read_text("utf-8"), re.M | re.DOTALL)
    for name in re.findall(r"\w+", " ".join(exported)):
        yield f"sdk.{name}", []
        body = re.search(rf"^export (?:class|type) {name}\b.*?\{{\n(.*?)^\}}", declared, re.M | re.DOTALL)[1]
        for member, rest in re.findall(r"^    (?:readonly |get )?(\w+)([?:(<].*?);\n(?! {5})", body, re.M | re.DOTALL):
            if member != "constructor" or name == "Client":  # the SDK alone constructs the others
                yield f"sdk.{name}.{member}", _places(rest) if rest[0] in "(<" else []


def _places(signature):
    """A method's parameters by their places, since JavaScript passes none by name."""
    depth, outermost = 0, ""
    for character in signature[signature.index("(") :].replace("=>", ""):
        depth += (character in "([{<") - (character in ")]}>")
        if depth == 0:
            break
        outermost += character * (depth == 1)
    parameters = [each.partition(":")[0] for each in outermost.split(",") if ":" in each]
    return [f"{place}{'' if '?' in each else '!'}" for place, each in enumerate(parameters, start=1)]


def breaking_changes(old, new):
    found = [f"{name} is gone" for name in old.keys() - new.keys()]
    for name in old.keys() & new.keys():
        was, now = ([each.rstrip("!") for each in side[name]] for side in (old, new))
        in_order = [each for each in was if not each.startswith("-")]
        found += [f"{name} lost {each}" for each in was if each not in now]
        found += [f"{name} now needs {each[:-1]}" for each in new[name] if each.endswith("!") and each not in old[name]]
        if set(in_order) <= set(now) and [each for each in now if each[0] != "-"][: len(in_order)] != in_order:
            found.append(f"{name} takes its arguments in another order")
    return sorted(found)
