"""`parlour backup`."""


def backup() -> None:
    raise NotImplementedError
