import numpy as np
import pandas as pd
import pytest

from matsim_core.alloys.binaries import all_binary_descriptors, binary_descriptors
from matsim_core.alloys.descriptors import compositional_descriptors
from matsim_core.alloys.elements import PROPERTIES, element_table, hund_4f
from matsim_core.alloys.model_input import model_input


def test_element_data_is_complete_and_agrees_with_mendeleev():
    from mendeleev import element

    table = element_table()
    assert np.isfinite(table[list(PROPERTIES)]).all(axis=None)
    for symbol in ("Cr", "Fe", "Gd", "B"):
        own, theirs = table.loc[symbol], element(symbol)
        assert own["atomic weight"] == theirs.atomic_weight
        assert own["second ionization energy (eV)"] == theirs.ionenergies[2]
        assert own["melting point (K)"] == theirs.melting_point
        assert own["unpaired electrons"] == theirs.ec.unpaired_electrons()
    chi = table["electronegativity"]
    assert chi["Eu"] == pytest.approx((chi["Sm"] + chi["Gd"]) / 2)


@pytest.mark.parametrize(
    ("symbol", "term"),
    [
        ("Ce", (1 / 2, 3, 5 / 2, 6 / 7)),
        ("Nd", (3 / 2, 6, 9 / 2, 8 / 11)),
        ("Eu", (3, 3, 0, 0)),
        ("Gd", (7 / 2, 0, 7 / 2, 2)),
        ("Dy", (5 / 2, 5, 15 / 2, 4 / 3)),
        ("Lu", (0, 0, 0, 0)),
        ("Y", (0, 0, 0, 0)),
    ],
)
def test_hunds_rules(symbol, term):
    assert hund_4f(symbol) == pytest.approx(term)


def test_the_135_are_weighted_moments():
    elements = ["Fe", "Nd", "B", "O"]
    fractions = pd.DataFrame(np.random.default_rng(0).dirichlet([1] * 4, 5), columns=elements)
    values = element_table().loc[elements, list(PROPERTIES)].to_numpy(float)
    for weights, row in zip(
        fractions.values, compositional_descriptors(fractions).values, strict=True
    ):
        covariance = np.cov(values.T, aweights=weights, ddof=0)
        expected = [
            weights @ values,
            covariance.diagonal() ** 0.5,
            covariance[np.triu_indices(15, 1)],
        ]
        assert row == pytest.approx(np.concatenate(expected))


def test_the_seven_for_binaries():
    fractions = pd.DataFrame({"Gd": [1 / 6], "Co": [5 / 6]})
    row = binary_descriptors(fractions).iloc[0]
    assert row.iloc[[0, 1, 2, 5, 6]].tolist() == pytest.approx([27, 64, -3.5, 5 / 6, 1 / 6])
    assert binary_descriptors(fractions, pd.Series([10.0]))["C_T (atoms/Å³)"][0] == pytest.approx(
        1 / 12
    )
    mixed = binary_descriptors(pd.DataFrame({"Fe": [0.2], "Co": [0.8]})).iloc[0]
    assert mixed["Z_T"] == pytest.approx(26.8) and np.isnan(mixed["Z_R"])


def test_a_composition_in_x_becomes_descriptors_and_other_columns_stay():
    y, formulas = [1, 2, 3, 4], ["Fe3Co", "FeCo", "FeCo3", "Co"]
    extra = {"Tc": [900, 950, 800, 700], "Route": ["cast", "Cast", "milled", "milled"]}
    by_formula = model_input(pd.DataFrame({"Formula": formulas, **extra}), y)[0]
    by_column = model_input(
        pd.DataFrame({"Fe": [75, 50, 25, 0], "Co": [25, 50, 75, 100], **extra}), y
    )[0]
    pd.testing.assert_frame_equal(by_formula.frame, by_column.frame)
    assert list(by_formula.frame)[135:] == ["Tc", "Route: cast", "Route: milled"]
    assert by_formula.blocks == (0,) * 135 + (1, 2, 2)
    assert model_input(["GdCo5", "NdFe2", "YNi3", "SmCo2"], y)[0].frame.shape == (4, 7)
    assert model_input(np.eye(4), y)[0].matrix.tolist() == np.eye(4).tolist()


def test_the_relevance_papers_three_metal_descriptors_are_twins():
    fractions = pd.DataFrame(np.eye(4) * 0.8, columns=["Mn", "Fe", "Co", "Ni"]).assign(Sm=0.2)
    frame = all_binary_descriptors(fractions)
    # The free atoms' ground terms: ⁶S5/2, ⁵D4, ⁴F9/2 and ³F4.
    terms = [[2.5, 0, 2.5], [2, 2, 4], [1.5, 3, 4.5], [1, 3, 4]]
    assert frame.shape == (4, 21) and frame[["S_d", "L_d", "J_d"]].to_numpy().tolist() == terms
    assert frame[["Z_T", "metallic radius of T (pm)", "S_d"]].corr().abs().min(axis=None) > 0.999999
    assert frame["J_4f g_J"][0] == pytest.approx(5 / 7)
