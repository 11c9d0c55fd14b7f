"""`create_app`, at the path that programs import it from."""

from app.server.main import create_app

__all__ = ["create_app"]
