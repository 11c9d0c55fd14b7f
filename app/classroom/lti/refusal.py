"""Why a browser's request was turned down."""


class Refused(Exception):
    """`reason` names a message in lti.toml. `facts` are shown with it, for whoever must mend the set-up."""

    def __init__(self, reason: str, status: int = 400, /, **facts: object) -> None:
        super().__init__(reason)
        self.reason = reason
        self.status = status
        self.facts = {name: str(value)[:500] for name, value in facts.items() if value is not None}
