"""Distributions as an installer leaves them: modules beside a `.dist-info` folder."""

from tests.support.paths import ROOT

EXAMPLE = ROOT / "examples/lowest-number"


def old_style_game(game_id):
    """The source of a game as it was written for 1.0, with its instance as `GAME`."""
    source = (ROOT / "tests/fourth_game.py").read_text("utf-8")
    return source.replace('"lowest-number"', f'"{game_id}"') + "\nGAME = LowestNumber()\n"


def write_distribution(site, name, target, files):
    """One entry point, called `name`, which names `target`. `files` maps a path to its text or its bytes."""
    info = f"{name.replace('-', '_')}-0.1.dist-info"
    metadata = {
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 0.1\n",
        f"{info}/entry_points.txt": f"[parlour.games]\n{name} = {target}\n",
    }
    for path, content in (files | metadata).items():
        (site / path).parent.mkdir(parents=True, exist_ok=True)
        (site / path).write_bytes(content.encode() if isinstance(content, str) else content)
