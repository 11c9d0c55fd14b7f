"""A command that cannot go on says why in one line, with no traceback."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError

from app.settings import Settings


class CommandError(Exception):
    pass


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        faults = (f"PARLOUR_{str(each['loc'][0]).upper()}: {each['msg']}" for each in error.errors())
        raise CommandError("; ".join(faults)) from None


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except CommandError as error:
        print(f"parlour: {error}", file=sys.stderr)
        sys.exit(1)
