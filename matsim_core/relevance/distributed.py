"""The search's batches on a Dask cluster. Dask repeats whatever a lost worker had not delivered."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from matsim_core import __version__
from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.threads import map_ahead
from matsim_core.relevance.batches import Map

_WAIT_SECONDS = 30


def _in_version(version: str, function: Callable[[Any], Any], item: Any) -> Any:
    """Dask sends a function by name, so a worker runs whichever MatSim it has."""
    if version != __version__:
        raise ImportError(f"a worker has MatSim {__version__}, not {version}")
    return function(item)


@contextmanager
def cluster_map(address: str, wait: float = _WAIT_SECONDS) -> Iterator[Map]:
    try:
        from distributed import Client
    except ImportError:
        raise MatsimError(
            'A cluster needs Dask. In a clone of MatSim, run: pip install ".[cluster]"'
        ) from None

    def mapper(function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        def ahead() -> int:  # workers may come and go
            return 8 * max(client.scheduler_info(n_workers=0)["total_threads"], 1)

        task = partial(_in_version, __version__, function)
        try:
            yield from map_ahead(client.get_executor(pure=False), task, items, ahead)
        except Exception as error:  # Dask passes on whatever a scheduler or a worker raised
            cause = str(error) or "the connection was lost"
            raise MatsimError(
                f"The cluster failed: {quoted(cause, 200)}. Check that the scheduler runs, and "
                "that it and each worker have this version of MatSim. Then start the search again."
            ) from error

    try:
        client = Client(address, timeout=wait, set_as_default=False)
    except (OSError, ValueError):
        raise MatsimError(
            f"No Dask scheduler answers at {quoted(address)}. Start one, or check the address."
        ) from None
    except TypeError:  # Dask's answer to tls:// without certificates
        raise MatsimError(
            f"{quoted(address)} needs certificates. Name them in Dask's configuration."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=wait)
        except TimeoutError:
            raise MatsimError("The scheduler has no workers. Start some, and try again.") from None
        yield mapper
