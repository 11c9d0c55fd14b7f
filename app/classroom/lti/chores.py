"""The background work of LTI."""

from app.runtime.service import Runtime


def start(runtime: Runtime) -> None:
    pass
