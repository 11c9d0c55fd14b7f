"""The program of a worker process: it answers pickled calls from its parent until the pipe closes."""

import os
import pickle
import sys


def main() -> None:
    if hasattr(os, "nice"):
        os.nice(5)  # the games come first
    calls, answers = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    while calls.peek(1):  # type: ignore[union-attr]
        call = pickle.load(calls)
        answer: tuple[object, Exception | None]
        try:
            answer = call(), None
        except Exception as error:
            answer = None, error
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    main()
