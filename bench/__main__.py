"""Measure `parlour serve` against its targets, beside boardgame.io. docs/developing/performance.md gives the method."""

import argparse
import asyncio
import gc
import json
import resource
import signal
import sys
import tempfile
from contextlib import AsyncExitStack
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import uvloop

from bench import processes, report
from bench.isolation.scenario import LOADS, measure_loads
from bench.isolation.trial import SMALL_LOADS, LoadSizes
from bench.measuring import Figures, step
from bench.profiling import Profile
from bench.sides import GROUPS, SMALL, Sides, Sizes
from bench.targets import SCENARIOS, TARGETS, USUAL_SCENARIOS, spread, worst_figures
from bench.wire import Failed

_RELEASE_1_0 = "4fd42af"
_MOST_MEMORY_ROUNDS = 3
_PATIENCE_SECONDS = 180
_SET_UP_SECONDS = 900


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    add = parser.add_argument
    add("--only", action="append", choices=SCENARIOS, metavar="NAME", help=f"{', '.join(SCENARIOS)}; may be repeated")
    add("--load", action="append", choices=LOADS, metavar="NAME", help=f"of isolation: {', '.join(LOADS)}")
    add("--database", choices=("sqlite", "postgres"), default="sqlite", help="for isolation (default: sqlite)")
    add("--against", default=_RELEASE_1_0, metavar="COMMIT", help="for earlier (default: release 1.0.0)")
    add("--rounds", type=int, default=5, help="rounds for each side (default: 5)")
    add("--seconds", type=float, default=3, help="the length of a round (default: 3)")
    add("--json", type=Path, metavar="FILE", help="save every round's figures, with the hardware")
    add("--profile", type=Path, metavar="FILE", help="run py-spy on Parlour in one scenario, and save folded stacks")
    add("--small", action="store_true", help="tiny sizes, to try the benchmark itself")
    arguments = parser.parse_args()
    if arguments.load:
        arguments.only = list({*(arguments.only or ()), "isolation"})
    if arguments.rounds < 1 or not 0 < arguments.seconds <= 600:
        parser.error("--rounds must be 1 or more, and --seconds above 0 and at most 600")
    if arguments.profile and len(arguments.only or ()) != 1:
        parser.error("--profile needs exactly one --only")
    for path in (arguments.json, arguments.profile):
        if path and (path.is_dir() or not path.parent.is_dir()):
            parser.error(f"{path} must be a file in a folder that exists")
    if sys.platform != "linux":
        parser.error("the benchmark reads CPU and memory from /proc, so it needs Linux")
    return arguments


def schedule(group: str, rounds: int, seconds: float) -> list[float]:
    """The length of each round."""
    if group == "deadlines":
        return [rounds * seconds]  # one p99 over all of them, since a median of rounds would hide a stall
    return [seconds] * (min(rounds, _MOST_MEMORY_ROUNDS) if group == "streams" else rounds)


async def measure_group(
    names: list[str], lengths: list[float], sizes: Sizes, against: str, profiles: dict[str, Profile], notes: list[str]
) -> dict[str, Any]:
    loads, results = {}, {}
    rounds: dict[str, list[Figures]] = {name: [] for name in names}
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="parlour-bench-")))
        sides = Sides(stack, folder, sizes, against, notes)
        for name in names:
            async with step(f"{name}: set up", _SET_UP_SECONDS):
                loads[name] = await getattr(sides, name)()
        for name in names:
            async with step(f"{name}: warm up", _SET_UP_SECONDS):
                await loads[name].warm_up()
        for index, seconds in enumerate(lengths):
            for name in reversed(names) if index % 2 else names:  # so that a drift favours no side
                gc.collect()
                async with step(f"{name}: round {index + 1}", seconds + _PATIENCE_SECONDS):
                    rounds[name].append(await loads[name].round(seconds, profiles.get(name)))
        for name in names:
            async with step(f"{name}: check", sum(lengths) + _PATIENCE_SECONDS):
                checked = await loads[name].check()
            figures = {key: spread([each[key] for each in rounds[name]]) for key in rounds[name][0]}
            results[name] = {"figures": figures, "rounds": rounds[name], "checked": checked}
    return results


async def measure(arguments: argparse.Namespace, profile: Profile | None) -> dict[str, Any]:
    # Like Ctrl-C, SIGTERM stops the servers and removes the databases.
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, asyncio.current_task().cancel)
    targets = [target for target in TARGETS if target.scenario in (arguments.only or USUAL_SCENARIOS)]
    wanted = {name for target in targets for name in (target.side, target.against) if name}
    if any(name.startswith("peer") for name in wanted):
        processes.install_peer()
    sizes, machine, began = SMALL if arguments.small else Sizes(), report.machine(), datetime.now(UTC)
    profiles = {targets[0].side: profile} if profile else {}
    notes = ["Parlour ran with its default settings: rate limits on, and every move durable before its reply."]
    sides: dict[str, Any] = {}
    for group, members in GROUPS.items():
        if names := [name for name in members if name in wanted]:
            lengths = schedule(group, arguments.rounds, arguments.seconds)
            sides |= await measure_group(names, lengths, sizes, arguments.against, profiles, notes)
    rounds = {name: side["rounds"] for name, side in sides.items()}
    loads, isolation = {}, None
    if "isolation" in wanted:
        names = [name for name in LOADS if name in (arguments.load or LOADS)]
        load_sizes = SMALL_LOADS if arguments.small else LoadSizes()
        loads = await measure_loads(names, arguments.database, load_sizes, profile)
        isolation = {"method": {"database": arguments.database, **asdict(load_sizes)}, "loads": loads}
        rounds["isolation"] = [worst_figures([load["figures"] for load in loads.values()])]
    unjudged = {"met": None} if arguments.small or profile else {}
    return {
        "began": began.isoformat(timespec="seconds"),
        "machine": machine,
        "method": {
            "rounds": arguments.rounds,
            "seconds": arguments.seconds,
            "against": arguments.against,
            **asdict(sizes),
        },
        "sides": sides,
        "isolation": isolation,
        "targets": [target.judge(rounds) | unjudged for target in targets],
        "notes": notes,
        "warnings": report.warnings(sides, loads),
    }


def main() -> None:
    arguments = parse_arguments()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    gc.disable()  # it runs between rounds, so that no pause of the generator's counts as a server's latency
    try:
        profile = Profile() if arguments.profile else None
        run = uvloop.run(measure(arguments, profile))
    except Failed as error:
        sys.exit(f"bench: {error}")
    except (KeyboardInterrupt, asyncio.CancelledError):
        sys.exit("bench: stopped")
    print(report.as_text(run))
    if arguments.json:
        arguments.json.write_text(json.dumps(run, indent=2) + "\n")
    if profile:
        profile.save(arguments.profile)
        print(f"\n{profile.summary()}")


if __name__ == "__main__":
    main()
