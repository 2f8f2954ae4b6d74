"""What every store does."""

from collections.abc import Sequence
from typing import Protocol

from gateway.policy.limit import Charge


class StoreError(Exception):
    """The store did not answer. The text names the kind of fault, and never the store's address or password."""


class Store(Protocol):
    async def spend(self, calls: Sequence[Sequence[Charge]], together: bool) -> list[list[int]]:
        """Takes the charges of each call in turn, all of a call's or none, as one atomic step.

        Returns, for each call, the positions of its charges for which there was no room. With `together`, one such
        charge undoes those of all the calls.
        """

    async def close(self) -> None: ...
