"""Purging what is past its time."""

from app.runtime.service import Runtime


def start(runtime: Runtime) -> None:
    pass
