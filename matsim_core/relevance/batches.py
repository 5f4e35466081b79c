"""Scoring in batches: on threads or on a cluster, and each batch only once."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from matsim_core.common.records import digest
from matsim_core.common.threads import ordered_map
from matsim_core.relevance.checkpoint import Batches
from matsim_core.relevance.masks import pack
from matsim_core.relevance.scoring import Grid, Samples, subset_cost

Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]
# Long beside the cost of handing it out, and short enough for Stop to feel prompt.
_BATCH_SECONDS = 0.25
_LEAST_BATCH_SECONDS = 0.002
_TRIED = np.dtype([("score", "<f8"), ("setting", "<u2")])


@dataclass(frozen=True)
class _Batch:
    masks: np.ndarray | range
    grid: Grid


def _score(samples: Samples, batch: _Batch) -> bytes:
    if isinstance(masks := batch.masks, range):  # millions of them: the settings are not kept
        packed = np.arange(masks.start, masks.stop, dtype="<u4")[:, None]
        return samples.score(packed, batch.grid)[0].astype("<f8").tobytes()
    return np.rec.fromarrays(samples.score(masks, batch.grid), _TRIED).tobytes()


@dataclass(frozen=True)
class Scorer:
    samples: Samples
    map: Map = ordered_map
    checkpoint: Batches | None = None

    def every_subset(self, values: np.ndarray, grid: Grid) -> Iterator[float]:
        """Fill in `values[mask]`, and yield the share that is done after each new batch."""
        size, end = self._batch_size(len(values), grid), len(values)
        batches = (_Batch(range(at, min(at + size, end)), grid) for at in range(1, end, size))
        done = 1
        for batch, content, new in self._finish(batches):
            assert isinstance(batch.masks, range)
            values[batch.masks.start : batch.masks.stop] = np.frombuffer(content, "<f8")
            done += len(batch.masks)
            if new:
                yield done / end

    def some(self, work: dict[Grid, list[int]]) -> Iterator[tuple[int, float, int]]:
        """Mask, score and setting, for each grid's masks."""
        batches, masks_of = [], {}
        for grid, masks in work.items():
            size = self._batch_size(len(masks), grid)
            for at in range(0, len(masks), size):
                batches.append(_Batch(pack(masks[at : at + size], self.samples.count), grid))
                masks_of[id(batches[-1])] = masks[at : at + size]
        found = {id(batch): content for batch, content, _ in self._finish(batches)}
        for key, masks in masks_of.items():
            tried = np.frombuffer(found[key], _TRIED)
            yield from zip(masks, tried["score"].tolist(), tried["setting"].tolist(), strict=True)

    def _batch_size(self, subsets: int, grid: Grid) -> int:
        cost = subset_cost(len(self.samples.y), grid)
        seconds = np.clip(subsets * cost / 16, _LEAST_BATCH_SECONDS, _BATCH_SECONDS)
        return max(int(seconds / cost), 1)

    @cached_property
    def _fingerprint(self) -> str:
        return digest(self.samples)

    def _key(self, batch: _Batch) -> str:
        masks = str(batch.masks) if isinstance(batch.masks, range) else batch.masks
        return digest(self._fingerprint, batch.grid, masks)

    def _finish(self, batches: Iterable[_Batch]) -> Iterator[tuple[_Batch, bytes, bool]]:
        """Each batch, its scores, and whether they are new. Stored ones come first."""
        missing = []
        for batch in batches:
            if self.checkpoint is not None and (content := self.checkpoint.get(self._key(batch))):
                yield batch, content, False
            else:
                missing.append(batch)
        results = self.map(partial(_score, self.samples), missing)
        for batch, content in zip(missing, results, strict=True):
            if self.checkpoint is not None:
                self.checkpoint[self._key(batch)] = content
            yield batch, content, True
