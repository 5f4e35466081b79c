"""The search's batches on a Dask cluster. Dask repeats whatever a lost worker had not delivered."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.threads import map_ahead
from matsim_core.relevance.batches import Map

_WAIT_SECONDS = 30


@contextmanager
def cluster_map(address: str, wait: float = _WAIT_SECONDS) -> Iterator[Map]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise MatsimError(
            'A cluster needs Dask. In a clone of MatSim, run: pip install ".[cluster]"'
        ) from None

    def mapper(function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        def ahead() -> int:  # workers may come and go
            return 8 * max(client.scheduler_info()["total_threads"], 1)

        try:
            yield from map_ahead(client.get_executor(pure=False), function, items, ahead)
        except (OSError, KilledWorker, ImportError, CancelledError) as error:
            raise MatsimError(
                f"The cluster failed: {quoted(error, 200)}. Check that the scheduler runs, and "
                "that each worker has this version of MatSim. Then start the search again."
            ) from None

    try:
        client = Client(address, timeout=wait, set_as_default=False)
    except (OSError, ValueError):
        raise MatsimError(
            f"No Dask scheduler answers at {quoted(address)}. Start one, or check the address."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=wait)
        except TimeoutError:
            raise MatsimError("The scheduler has no workers. Start some, and try again.") from None
        yield mapper
