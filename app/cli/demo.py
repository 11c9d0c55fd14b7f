"""`parlour demo`."""


def demo() -> None:
    raise NotImplementedError
