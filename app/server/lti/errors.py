"""Why a browser's request was turned down."""


class LaunchError(Exception):
    """A refusal that is shown as a page. `reason` names a message in lti.toml, and `facts` are shown with it."""

    def __init__(self, reason: str, status: int = 400, /, **facts: object) -> None:
        super().__init__(reason)
        self.reason = reason
        self.status = status
        self.facts = {name: _printable(value) for name, value in facts.items() if value is not None}


def _printable(value: object) -> str:
    return "".join(each if each.isprintable() else " " for each in str(value)[:500])
