"""The background work of matches."""

from app.runtime.service import Runtime


def start(runtime: Runtime) -> None:
    pass
