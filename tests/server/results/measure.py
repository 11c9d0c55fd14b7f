"""Time a game's moves while files are imported and written: `python -m tests.server.results.measure`."""

import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

from app.content.packs import MAX_ITEMS
from tests.content.importers.samples import QUESTIONS, TEXT_FORMATS, as_xlsx, template_rows
from tests.support.servers import ProcessServer
from tests.support.table import Table, ok

REPEATS = 5


def time_moves(server, name, work):
    """One player saves a note every 10 ms, for as long as the work takes."""
    table = Table(server, "bowl-memory", 2, options={"timers": {"recall": None}})
    table.skip_to("recall")
    (who,) = table.turn()["waiting_for"]
    step, moves = table.turn(who)["step"], []

    def timed():
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    with ThreadPoolExecutor(1) as background:
        runs = [background.submit(timed) for _ in range(REPEATS)]
        while not runs[-1].done():
            start = time.perf_counter()
            table.move(who, "note", step=step, text="a button", final=False, revision=len(moves) + 1)
            moves.append(1000 * (time.perf_counter() - start))
            time.sleep(0.01)
    took, cuts = statistics.median(run.result() for run in runs), statistics.quantiles(moves, n=100, method="inclusive")
    print(
        f"{name:24} {took:5.2f} s; {len(moves)} moves: p50 {cuts[49]:.0f}, p99 {cuts[98]:.0f}, max {max(moves):.0f} ms"
    )


def main():
    text, options, right = QUESTIONS[0]
    questions = [(f"{text} ({n})", [f"{each} {n}" for each in options], right) for n in range(MAX_ITEMS)]
    files = {"GIFT": TEXT_FORMATS["gift"](questions), "XLSX": as_xlsx(template_rows(questions))}
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessServer(f"sqlite:///{folder}/p.db", rate_limits="off") as server,
    ):

        def upload(data):
            return server.http.post("/v1/packs/import", content=data).raise_for_status()

        time_moves(server, "nothing else", lambda: time.sleep(1))
        for name, data in files.items():
            time_moves(server, f"import of {name}", lambda data=data: upload(data))
        pack = ok(upload(files["GIFT"]), 201)["id"]
        year = Table(server, "suit-quiz", 300, options={"questions": pack})
        year.play()
        for format in ("json", "xlsx", "html"):
            time_moves(
                server, f"results as {format}", lambda f=format: year.get("results", format=f).raise_for_status()
            )


if __name__ == "__main__":
    main()
