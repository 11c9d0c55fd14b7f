"""`create_app`, at the path that programs import it from."""

from app.server.application import create_app

__all__ = ["create_app"]
