"""Slow imports and compilation, done while the first visitor is still reading."""

from functools import cache
from importlib import import_module
from threading import Thread


@cache
def warm_up() -> None:
    Thread(target=_load, name="matsim-warm-up", daemon=True).start()


def _load() -> None:
    from matsim_core.compile import compile_aside, compile_kernels

    with compile_aside():
        for module in (
            "matsim_core.ui.similarity.checks",
            "matsim_core.ui.xrd.clusters",
            "openTSNE",
            "sklearn.mixture",
        ):
            import_module(module)
    compile_kernels()  # now it only loads them
