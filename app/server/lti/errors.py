"""Why a browser's request was turned down."""

from app.engine.text import printable


class LaunchError(Exception):
    """A refusal that is shown as a page. `reason` names a message in lti.toml, and `facts` are shown with it."""

    def __init__(self, reason: str, status: int = 400, /, **facts: object) -> None:
        super().__init__(reason)
        self.reason = reason
        self.status = status
        self.facts = {name: printable(str(value)[:500]) for name, value in facts.items() if value is not None}
