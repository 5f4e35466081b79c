import numpy as np
import pytest

from matsim_core import MatsimError
from matsim_core.alloys.dataset import ColumnFilter, Recipe, prepare
from matsim_core.alloys.suggestions import suggest_conditions, suggest_target

TEXT = """ID,Formula,Route,Anneal (K),Tc (K),Ms (T)
11,FeCo,cast,800,100,1
12,Co50Fe50,CAST,800,300,2
13,FeCo,milled,800,400,3
14,FeNi,cast,,500,4
15,Fe1-xCox,cast,900,600,5
16,NiAl,cast,900,>700,6
17,α-Fe,cast,900,0,7
18,γ-Fe,cast,900,1000,8
"""


@pytest.fixture
def table(read):
    return read(TEXT)


def reasons(dataset):
    return dict(zip(dataset.left_out["Row"], dataset.left_out["Reason"], strict=True))


def test_defaults_use_no_other_measurement_and_account_for_each_row(table):
    dataset = prepare(table)
    assert (dataset.label, dataset.descriptors.frame.shape) == ("Tc (K)", (6, 135))
    assert dataset.ids.tolist() == [0, 1, 2, 3, 6, 7]
    assert "variable x" in reasons(dataset)[6] and "is a limit" in reasons(dataset)[7]
    assert suggest_conditions(table) == ["Route", "Anneal (K)"]


def test_repeats_merge_only_where_conditions_and_phase_match(table):
    assert prepare(table).repeats == 2
    merged = prepare(table, Recipe(columns=("Route",), merge_repeats=True))
    assert merged.y.tolist() == [200, 400, 500, 0, 1000]
    assert reasons(merged)[3] == "Merged into row 2."
    assert merged.composition_id[0] == merged.composition_id[1] != merged.composition_id[2]


def test_conditions_join_any_set_and_their_gaps_are_named(table):
    dataset = prepare(table, Recipe(descriptor_set="fractions", columns=("Anneal (K)", "Route")))
    expected = ["Fe fraction", "Co fraction", "Anneal (K)", "Route: cast", "Route: milled"]
    assert list(dataset.descriptors.frame) == expected
    assert reasons(dataset)[5] == "“Anneal (K)” is empty."


def test_logarithm_and_conversion(table):
    celsius = prepare(table, Recipe(conversion="K to °C"))
    assert (celsius.label, celsius.y[0]) == ("Tc (°C)", pytest.approx(-173.15))
    logarithm = prepare(table, Recipe(logarithm=True))
    assert logarithm.label == "log10(Tc / K)"
    assert logarithm.y == pytest.approx(np.log10([100, 300, 400, 500, 1000]))
    assert "no logarithm" in reasons(logarithm)[8]


@pytest.mark.parametrize(
    ("choices", "ids"),
    [
        ({"only_elements": ("Fe", "Ni")}, [3, 6, 7]),
        ({"with_elements": ("Co", "Ni")}, [0, 1, 2, 3]),
        ({"without_elements": ("Co",)}, [3, 6, 7]),
        ({"filters": (ColumnFilter("Ms (T)", low=2, high=4),)}, [1, 2, 3]),
        ({"filters": (ColumnFilter("Route", values=("cast",)),)}, [0, 1, 3, 6, 7]),
    ],
)
def test_filters(table, choices, ids):
    dataset = prepare(table, Recipe(**choices))
    assert dataset.ids.tolist() == ids
    assert len(dataset.left_out) == 8 - len(ids)


def test_a_sample_has_its_size(table):
    assert len(prepare(table, Recipe(sample=4)).y) == 4


def test_plain_descriptors_leave_out_labels_and_other_properties(read):
    table = read("id,radius,valence,Hardness,Tc\n7,1.1,2,5,10\n9,1.4,3,6,20\n4,1.2,5,9,15\n")
    assert suggest_target(table) == "Tc"
    assert list(prepare(table).descriptors.frame) == ["radius", "valence"]


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"only_elements": ("Zn",)}, "No row is usable.*not allowed"),
        ({"target": "Anneal (K)", "with_elements": ("Co",)}, "constant"),
        ({"target": "Route"}, "not a column of numbers"),
        ({"columns": ("Tc (K)",)}, "cannot describe itself"),
        ({"descriptor_set": "own", "columns": ()}, "no descriptors"),
        ({"descriptor_set": "binary"}, "not a binary"),
        ({"conversion": "°C to K"}, "is in K"),
    ],
)
def test_refusals(table, choices, cause):
    with pytest.raises(MatsimError, match=cause):
        prepare(table, Recipe(**choices))


@pytest.mark.parametrize(
    ("header", "name", "unit"),
    [
        ("HC (A/M)", "HC", "A/m"),
        ("Coercivity A/m", "Coercivity", "A/m"),
        ("Oxygen uptake (WT.%)", "Oxygen uptake", "wt.%"),
        ("UTS (Mpa)", "UTS", "MPa"),
        ("Hc / kOe", "Hc", "kOe"),
        ("Curie T/K", "Curie T", "K"),
        ("T_C_exp_[K]", "T_C_exp", "K"),
        ("Tc (℃)", "Tc", "°C"),
        ("Tc (deg. C)", "Tc", "°C"),
        ("Tc (C) measured", "Tc measured", "°C"),
        ("Moment (\u00b5B)", "Moment", "μB"),
        ("Cooling rate K/s", "Cooling rate K/s", None),
        ("Mass (KG)", "Mass (KG)", None),
    ],
)
def test_a_header_splits_into_name_and_unit(read, header, name, unit):
    dataset = prepare(read(f"Formula,{header}\nFeCo,1\nFeNi,2\nFeAl,4\n"), Recipe(header))
    assert (dataset.target, dataset.unit) == (name, unit)


def test_conditions_are_told_from_other_descriptors_in_a_subset_too(table):
    def conditions(*subset):
        recipe = Recipe(columns=("Route", "Anneal (K)"), subset=subset)
        return list(prepare(table, recipe).condition_descriptors)

    assert conditions() == ["Route: cast", "Route: milled", "Anneal (K)"]
    assert conditions("Anneal (K)", "mean period", "mean group") == ["Anneal (K)"]
