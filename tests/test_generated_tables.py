"""Tables in random mixes of habits read back right, or ask. MATSIM_FUZZ=20 runs 20 times more."""

import os

import numpy as np
import pandas as pd
import pytest

from matsim_core.alloys.table import examine, interpret
from matsim_core.tables.layout import read_cells
from matsim_core.tables.reading import TableReading
from tests.lab_tables import lab_table

COUNT = 250 * int(os.environ.get("MATSIM_FUZZ", "1"))


def is_right(table, written):
    if len(table.frame) != len(written.y) or written.target not in table.frame:
        return False
    if set(table.fractions) != set(written.fractions):
        return False
    fractions = table.fractions[written.fractions.columns]
    same = np.isclose(fractions, written.fractions, rtol=1e-3, equal_nan=True).all(axis=1)
    # An unknown amount is none if the others make 100%, as they nearly do without a trace.
    same |= written.fractions.isna().all(axis=1) & ("balance" not in written.habits)
    treatments = table.frame.get("Heat treatment", pd.Series(["a", "b", "c"]))
    return bool(
        same.all()
        and table.frame[written.target].tolist() == pytest.approx(written.y)
        and treatments.dtype == "str"
        and treatments.nunique() == 3
    )


def outcome(written):
    """One of "right", "wrong", or "asks" if at most three of the answers offered make it right."""

    def answered(said, depth):
        table = examine(read_cells(written.content, written.name, said), said)
        if not table.questions:
            return is_right(table, written)
        answers = table.questions[0].answers.values() if depth else ()
        return any(answered(said.with_answer(answer), depth - 1) for answer in answers)

    if answered(TableReading(), 0):
        return "right"
    return "asks" if answered(TableReading(), 3) else "wrong"


def test_none_is_silently_wrong_and_few_ask():
    outcomes = pd.Series([outcome(lab_table(seed)) for seed in range(COUNT)])
    print(outcomes.value_counts())
    assert outcomes.index[outcomes == "wrong"].tolist() == []
    assert 0 < (outcomes == "asks").mean() < 0.1


@pytest.mark.parametrize("seed", range(25))
def test_the_filled_description_reads_the_same_table(seed):
    written = lab_table(seed)
    first = examine(read_cells(written.content, written.name), TableReading(**written.truth))
    again = interpret(read_cells(written.content, written.name, first.reading), first.reading)
    pd.testing.assert_frame_equal(again.frame, first.frame)
    pd.testing.assert_frame_equal(again.fractions, first.fractions)
