"""The errors that are meant for the user."""

from .needs import Need, inputs
from .units import listed


class ReviewError(Exception):
    """Something that the user can put right. The message gives the cause and the way out."""


class Unavailable(ReviewError):
    """One part cannot run. A single tool stops; a review marks that part as not checked and goes on."""

    def __init__(self, message: str, *needs: Need) -> None:
        super().__init__(message)
        self.needs = needs


class NotSupplied(Unavailable):
    """Inputs were simply left out, which calls for no warning."""

    def __init__(self, *names: str) -> None:
        super().__init__(f"{listed(names)} {'was' if len(names) == 1 else 'were'} not supplied.", *inputs(names))


class MissesSite(ReviewError):
    """A raster has nothing under the site."""


class Cancelled(ReviewError):
    def __init__(self) -> None:
        super().__init__("Cancelled. Nothing was written.")
