"""Imported by the process that commands fork from, so that a hundred starts do not each pay for the same loading."""

import gc

gc.disable()

import app.api.server  # noqa: E402
import app.cli.main  # noqa: E402
import app.store.postgres_lane  # noqa: E402, F401
from app.runtime.library import _load_language  # noqa: E402

for code in ("en", "es"):
    _load_language(code)

gc.freeze()
gc.enable()
