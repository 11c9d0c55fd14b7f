"""The background work of the classroom layer."""

from app.runtime.service import Runtime


def start(runtime: Runtime) -> None:
    pass
