"""`parlour match`."""


def match() -> None:
    raise NotImplementedError
