"""The errors that are meant for the user."""


class ReviewError(Exception):
    """Something that the user can put right. The message gives the cause and the way out."""


class Unavailable(ReviewError):
    """One part cannot run. A single tool stops; a review marks that part as not checked and goes on."""

    def __init__(self, message: str, missing: str) -> None:
        super().__init__(message)
        self.missing = missing


class Cancelled(ReviewError):
    def __init__(self) -> None:
        super().__init__("Cancelled. Nothing was written.")
