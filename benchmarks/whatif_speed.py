"""Screening 100,000 candidates: python -m benchmarks.whatif_speed"""

import resource
import time

from matsim_core.common.steps import finish
from matsim_core.examples.catalogue import load_example
from matsim_core.similarity.experts.features import Training
from matsim_core.similarity.experts.predictor import fit_predictor
from matsim_core.whatif.candidates import Limit, Space, generate, under
from matsim_core.whatif.screening import Goal, screen, suggest


def screening():
    known = Training.of(load_example("quaternaries"))
    start = time.perf_counter()
    predictor = fit_predictor(known)
    fitted = time.perf_counter()
    space = Space(tuple(map(Limit, known.describer.elements)), 3, 6, 5.0)
    alloys = under(generate(space, 100_000)[0], known.alloys)
    suggest(predictor, finish(screen(predictor, alloys)), Goal())
    print(
        f"The 990 alloys: fit {fitted - start:.1f} s; {len(alloys):,} candidates in "
        f"{time.perf_counter() - fitted:.1f} s, within "
        f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9:.2f} GB"
    )


if __name__ == "__main__":
    screening()
