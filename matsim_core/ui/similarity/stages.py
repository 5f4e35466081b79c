"""The page's background work: draws, then groups, then the map. Each has its own key."""

import time
import uuid
from dataclasses import dataclass

import numpy as np

from matsim_core.alloys.dataset import Dataset
from matsim_core.common.embedding import Regions, fit_regions
from matsim_core.common.records import digest
from matsim_core.common.steps import Steps
from matsim_core.similarity.evidence import Rule
from matsim_core.similarity.groups import Comparison, Grouping, compare, find_groups
from matsim_core.similarity.mapping import similarity_map
from matsim_core.similarity.ordering import Ordering, order_rows
from matsim_core.similarity.settling import Settling, settling
from matsim_core.similarity.sources import SourceFitter, Sources, check_settings
from matsim_core.ui import jobs
from matsim_core.ui.cache import cached
from matsim_core.ui.settings import remember, remembered
from matsim_core.ui.similarity.controls import Settings

_FIRST_PICTURE = 16
_SECONDS_BETWEEN_PICTURES = 5.0


@dataclass(frozen=True)
class Drawn:
    key: str
    sources: Sources


@dataclass(frozen=True)
class Analysis:
    key: str
    drawn: Drawn
    rule: Rule
    grouping: Grouping
    ordering: Ordering
    settling: Settling


@dataclass(frozen=True)
class Layout:
    points: np.ndarray
    regions: Regions


def draw(dataset: Dataset, data_key: str, settings: Settings) -> jobs.Status[Drawn]:
    X, y, wanted = dataset.descriptors.matrix, dataset.y, settings.n_draws
    check_settings(X, y, settings.source, settings.ratio, wanted)
    fitter_key = digest("fitter", data_key, settings.source, settings.n_components)
    series = digest(fitter_key, settings.ratio, settings.seed)

    def work(earlier: Drawn | None) -> Steps[Drawn]:
        # Draws of one series are the same whatever their number, so earlier ones are kept.
        parts = [earlier.sources.draws(0, wanted)] if earlier else []
        done = shown = parts[0].n_draws if parts else 0
        fitter = cached(
            fitter_key,
            lambda: SourceFitter(
                X,
                y,
                settings.source,
                blocks=dataset.descriptors.blocks,
                n_components=settings.n_components,
            ),
        )
        shown_at = time.monotonic()
        for sources in fitter.fit_draws(settings.ratio, settings.seed, range(done, wanted)):
            parts.append(sources)
            done += 1
            overdue = time.monotonic() > shown_at + _SECONDS_BETWEEN_PICTURES
            if done < wanted and (done >= max(_FIRST_PICTURE, 4 * shown) or overdue):
                drawn = Drawn(digest(series, done), Sources.join(parts))
                if not shown:  # the first picture should not compete with further draws
                    _analysis(drawn, settings.rule)
                shown, shown_at = done, time.monotonic()
                yield done / wanted, drawn
            elif done < wanted:
                yield done / wanted, None
        yield 1.0, Drawn(digest(series, wanted), Sources.join(parts))

    return jobs.run("draws", digest(series, wanted), work, scope=series, kind=Drawn)


def _comparison(drawn: Drawn, rule: Rule) -> Comparison:
    return cached(digest("comparison", drawn.key, rule), lambda: compare(drawn.sources, rule))


def _analysis(drawn: Drawn, rule: Rule) -> Analysis:
    def compute() -> Analysis:
        comparison = _comparison(drawn, rule)
        grouping = find_groups(comparison)
        ordering = order_rows(comparison, grouping)
        return Analysis(key, drawn, rule, grouping, ordering, settling(drawn.sources, rule))

    return cached(key := digest("analysis", drawn.key, rule), compute)


def analyse(drawn: Drawn | None, data_key: str, rule: Rule) -> jobs.Status[Analysis]:
    if drawn is None:
        return jobs.last("groups", scope=data_key)
    key, work = digest("analysis", drawn.key, rule), jobs.once(lambda: _analysis(drawn, rule))
    return jobs.run("groups", key, work, scope=data_key, finish_first=True, kind=Analysis)


def lay_out(
    dataset: Dataset, data_key: str, analysis: Analysis, settings: Settings
) -> jobs.Status[Layout]:
    """Each map starts from the last, so only a visitor's first one is shared with others."""
    goal = digest("map", analysis.key, settings.blend, settings.regions)
    last_goal, key = remembered("map goal", (None, None), linked=False)
    if goal != last_goal:
        first = jobs.last("map", scope=data_key).value is None
        key = goal if first else uuid.uuid4().hex
        remember("map goal", (goal, key), linked=False)

    def work(earlier: Layout | None) -> Steps[Layout]:
        comparison = _comparison(analysis.drawn, analysis.rule)
        start = earlier.points if earlier and key != goal else None
        points = similarity_map(comparison, dataset.fractions.to_numpy(), settings.blend, start)
        groups = len(analysis.grouping.groups)
        counts = [settings.regions] if settings.regions else [groups, groups + 1]
        yield 1.0, Layout(points, fit_regions(points, counts))

    return jobs.run(
        "map", key, work, scope=data_key, finish_first=True, keep=key == goal, kind=Layout
    )


def restart_map() -> None:
    jobs.forget("map")
    remember("map goal", (None, None), linked=False)
