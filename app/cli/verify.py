"""`parlour verify`."""


def verify() -> None:
    raise NotImplementedError
