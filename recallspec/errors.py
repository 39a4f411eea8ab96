"""The three ways in which the harness's work stops short."""


class CannotRun(Exception):
    """A problem that the user can fix. The command prints the message and exits 2."""


class Unsupported(Exception):
    """The driver or target lacks an operation that a spec needs."""


class Refused(Exception):
    """The implementation answered a call with an error. `status` follows HTTP, even for a library."""

    def __init__(self, status: int, detail: str = "") -> None:
        super().__init__(f"the app answered {status}" + (f": {detail}" if detail else ""))
        self.status = status
