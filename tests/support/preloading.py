"""Imported by the process that commands fork from, so that a hundred starts do not each pay for the same loading."""

from app.cli.loading import lasting_imports

with lasting_imports():
    import app.cli.main
    import app.server.process
    import app.server.sessions.queries.fast_postgres  # noqa: F401
    from app.server.packs.languages import load_language

    for code in ("en", "es"):
        load_language(code)
