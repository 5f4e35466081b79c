import json
import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import curve_fit
from sklearn.base import clone

from matsim_core import HDERegressor, MatsimError
from matsim_core.alloys.moments import COLUMNS, read_sites
from matsim_core.alloys.products import fraction_products
from matsim_core.common import threads, yardsticks
from matsim_core.common.records import from_record, to_record
from matsim_core.hde import export
from matsim_core.hde.equation import Equation, Step
from matsim_core.hde.problem import site_problem
from matsim_core.hde.search import Plan, grow
from matsim_core.hde.validation import cross_validate
from matsim_core.tables.layout import read_cells


def planted(seed, decoys=50, rows=300, noise=0.02):
    rng = np.random.default_rng(seed)
    X = rng.uniform(0.5, 2, (rows, 3 + decoys))
    y = (X[:, 0] ** 1.5 + 0.9 / X[:, 1]) * (1 + 0.25 * X[:, 2] ** 2)
    return X, y + noise * y.std() * rng.normal(size=rows)


def mixed(seed, rows=60):
    """Positive, sparse and signed descriptors."""
    rng = np.random.default_rng(seed)
    X = np.c_[
        rng.lognormal(0, 0.5, (rows, 2)), rng.integers(0, 4, (rows, 2)) / 4, rng.normal(size=rows)
    ]
    return X, X @ rng.normal(size=5) + X[:, 0] * X[:, 2] + rng.normal(0, 0.5, rows)


def test_the_authors_case(data):
    def load(name):
        return np.loadtxt(data / "hde" / name, skiprows=3)

    X = pd.DataFrame({name: load(f"var_{name}") for name in ("dexp", "txp")})
    theirs = Equation((Step("txp", -0.58, None, None, 0), Step("dexp", 0.98, 0.0739, 0, 0)), 0, 1)
    np.testing.assert_allclose(theirs.z(X), load("xopt_g002"), rtol=1e-6)
    first, second = HDERegressor(2).fit(X, load("var_t1")).steps_
    assert (first.descriptor, first.zeta, first.beta, second.descriptor) == (
        "txp",
        None,
        None,
        "dexp",
    )
    assert first.alpha == pytest.approx(-0.58, abs=0.02) and np.sqrt(second.r2) >= 0.9954


def test_a_planted_equation_is_found_among_decoys():
    found = 0
    for seed in range(20, 40):
        X, y = planted(seed)
        found += {step.descriptor for step in HDERegressor(3).fit(X, y).steps_} == {0, 1, 2}
        exponents = {
            step.descriptor: step.alpha for step in HDERegressor(3, refit=True).fit(X, y).steps_
        }
        assert exponents == pytest.approx({0: 1.5, 1: -1, 2: 2}, abs=0.1)
    assert found >= 18


def test_refit_reaches_scipys_least_squares_on_precise_data():
    X, y = planted(0, decoys=0, noise=0.001)

    def form(X, a, b, c, d, p, q, r):
        return a + (b * X[:, 0] ** p + c * X[:, 1] ** q) * (1 + d * X[:, 2] ** r)

    best = curve_fit(form, X, y, [0, 1, 0.9, 0.25, 1.5, -1, 2])[0]
    model = HDERegressor(refit=True).fit(X, y)
    assert len(model.steps_) == 3
    np.testing.assert_allclose(model.predict(X), form(X, *best), rtol=1e-4)


@settings(max_examples=6)
@given(st.integers(0, 1000))
def test_each_generation_is_as_good_as_a_brute_force_grid(seed):
    X, y = mixed(seed)
    z = None
    for _, generation in zip(range(4), grow(X, y, range(5), Plan()), strict=False):
        best = np.zeros(5)
        for i, alpha, beta in product(
            range(5), np.r_[np.arange(-100, 101) / 10, -0.01, 0.01], (0, 1)
        ):
            if alpha > 0 or (alpha < 0 and i < 2):
                term = np.sign(X[:, i]) * np.abs(X[:, i]) ** alpha
                columns = [term] if z is None else [z, term * z ** (1 - beta)]
                design = np.column_stack([np.ones(len(y)), *(c / np.abs(c).max() for c in columns)])
                residual = y - design @ np.linalg.lstsq(design, y)[0]
                best[i] = max(best[i], 1 - residual.var() / y.var())
        z = generation.equation.z(pd.DataFrame(X))
        r2 = generation.equation.steps[-1].r2
        assert r2 >= best.max() - 1e-7
        assert r2 == pytest.approx(np.corrcoef(z, y)[0, 1] ** 2)
        assert generation.scores == pytest.approx(np.sqrt(best / best.max()), abs=0.01)


@pytest.mark.parametrize("refit", [False, True])
def test_validation_sees_no_held_out_target_and_cannot_learn_noise(refit):
    X, y = mixed(0, rows=80)
    X, groups = pd.DataFrame(np.r_[X, X]), np.r_[np.arange(80), np.arange(80)]
    shuffled = np.random.default_rng(0).permutation(y)[groups]
    first = cross_validate(X, shuffled, groups, Plan(refit))
    assert first.r2.max() < 0.05 and first.best < 5
    held = first.folds == 0
    second = cross_validate(X, shuffled + held * 0.5, groups, Plan(refit))
    np.testing.assert_allclose(first.predicted[:3, held], second.predicted[:3, held])


def test_banning_and_forcing():
    X, y = planted(0, decoys=3)
    assert 0 not in {step.descriptor for step in HDERegressor(5, banned=[0]).fit(X, y).steps_}
    free, forced = (HDERegressor(3, forced=f).fit(X, y).steps_ for f in (None, {2: 5}))
    assert forced[0] == free[0] and forced[1].descriptor == 5


def test_threads_clone_and_round_trip(monkeypatch):
    X, y = planted(1, rows=500)
    models = []
    for workers in (1, 3):
        monkeypatch.setattr(threads, "WORKERS", workers)
        models.append(clone(HDERegressor(4, refit=True)).fit(X, y))
    assert models[0].equation_ == models[1].equation_
    record, arrays = to_record(models[0].equation_)
    assert from_record(Equation, json.loads(json.dumps(record)), arrays) == models[0].equation_


@pytest.mark.parametrize("refit", [False, True])
@pytest.mark.parametrize("scale", [1, 1e-30, 1e30])
def test_awkward_columns_give_finite_predictions_that_match_the_score(scale, refit):
    X, y = mixed(3)
    wide = 10 ** np.random.default_rng(0).uniform(-30, 30, len(y))
    X = np.c_[X * scale, X[:, 0] * scale, np.ones(len(y)), np.zeros(len(y)), -X[:, 1], wide]
    for count in (12, "auto"):
        model = HDERegressor(count, refit).fit(X, y * scale)
        assert model.score(X, y * scale) == pytest.approx(model.steps_[-1].r2, abs=1e-6)
        assert 0 < model.steps_[-1].r2 <= 1


def test_an_exact_law_needs_one_term():
    x = np.linspace(1, 3, 30)
    model = HDERegressor().fit(x[:, None], 2 + 5 * x**-1.5)
    assert model.steps_[0].alpha == pytest.approx(-1.5, abs=2e-3)
    assert model.predict([[2.0]]) == pytest.approx(2 + 5 * 2**-1.5, rel=1e-4)


def test_refusals_name_the_descriptor():
    X, y = planted(0, decoys=0)
    X = pd.DataFrame(X, columns=["a", "1/r", "c"])
    model = HDERegressor(3).fit(X, y)
    np.testing.assert_array_equal(model.predict(X.iloc[:, ::-1]), model.predict(X.to_numpy()))
    for wrong in (0.0, -1.0, np.nan):
        with pytest.raises(MatsimError, match="“1/r”"):
            model.predict(X.assign(**{"1/r": wrong}))
    for call, cause in (
        (lambda: model.predict(X[["a"]]), "no column"),
        (lambda: HDERegressor().fit(X.assign(c=np.nan), y), "Row 0.*“c”"),
        (lambda: HDERegressor().fit(X.assign(c="x"), y), "holds text"),
        (lambda: HDERegressor().fit(X, 0 * y), "constant"),
        (lambda: HDERegressor().fit(0 * X, y), "No descriptor varies"),
        (lambda: HDERegressor().fit(1 + 1e-13 * X, y), "No descriptor varies"),
        (lambda: HDERegressor().fit(X, y, [None, *"abc" * 100][:300]), "Row 0.*no group"),
        (lambda: HDERegressor(random_state=-1).fit(X, y), "random_state"),
        (lambda: HDERegressor().fit(X[:4], y[:4]), "6 different rows"),
        (lambda: HDERegressor(0).fit(X, y), "generations"),
        (lambda: HDERegressor(banned=["z"]).fit(X, y), "no descriptor “z”"),
    ):
        with pytest.raises(MatsimError, match=cause):
            call()


def test_a_fold_in_which_only_banned_descriptors_vary_predicts_the_mean():
    X, y = planted(0, decoys=0, rows=30)
    X[1:, 2] = 0
    validation = HDERegressor(banned=[0, 1]).fit(X, y).validation_
    assert validation.chosen[validation.folds[0]] == ()


ODD = ["Tc (K)", "1/r", "lambda", "50% Fe_x", "a'\"\\{$}^~#&"]


@pytest.mark.parametrize("seed", range(4))
def test_all_three_exports_give_predicts_values(seed):
    X, y = mixed(seed)
    X = pd.DataFrame(X, columns=ODD)
    X["product"], factors = X["1/r"] * X["lambda"], {"product": ("1/r", "lambda")}
    model = HDERegressor(9, refit=seed % 2, forced={2: "product"}).fit(X, y * 1e-7)
    equation, expected = model.equation_, model.predict(X)
    names = {}
    exec(export.to_python(equation, factors), names)
    np.testing.assert_allclose(names["predict"](X[ODD]), expected, rtol=1e-9)

    columns = export.inputs(equation, factors)
    cells = {f"{'ABCDE'[k]}2": X[name].to_numpy() for k, name in enumerate(columns)}
    formula = export.to_spreadsheet(equation, factors)
    functions = {"SIGN": np.sign, "ABS": np.abs}
    np.testing.assert_allclose(
        eval(formula[1:].replace("^", "**"), cells | functions), expected, rtol=1e-9
    )

    latex = export.to_latex(equation, "y", factors).split("&= ")[1].removesuffix(r" \end{aligned}")
    for cell, name in zip(cells, columns, strict=True):
        latex = latex.replace(export.latex_text(name), cell)
    latex = re.sub(r"\|(\w+)\|", r"ABS(\1)", re.sub(r" \\times 10\^\{(-?\d+)\}", r"e\1", latex))
    plain = {
        r"\operatorname{sgn}": "SIGN",
        r"\\ &\quad": "",
        r"\bigl": "",
        r"\bigr": "",
        r"\,": "*",
    }
    for old, new in (plain | {r"\cdot": "*", "^": "**", "{": "(", "}": ")"}).items():
        latex = latex.replace(old, new)
    np.testing.assert_allclose(eval(latex, cells | functions), expected, rtol=1e-9)


def test_latex_escapes_and_column_letters():
    assert export.latex_text("50% Fe_x $") == r"\text{50\% Fe\_x \$}"
    assert [export.column_letter(k) for k in (0, 25, 26, 27)] == ["A", "Z", "AA", "AB"]


SITES = ",".join(COLUMNS) + ",Tc (K)\n"
SITES += "P,A,Co,1,1.0,4,500\n,B,Co,0.5,0.4,,\n,B,Mn,0.5,-3,,\n,C,Al,1,,,\nQ,A,Fe,1,2,2,\n"


def sites(text=SITES):
    return read_sites(read_cells(text.encode(), "sites.csv"))


def test_amplitudes_by_hand():
    table = sites()
    expected = np.array([[1.5 / 16, 0, 1.2 / 16], [0, 1, 0]])
    assert table.amplitudes()[["M_Mn", "M_Fe", "M_Co"]].to_numpy() == pytest.approx(expected)
    assert table.amplitudes(0.5)["M_Co"][0] == 1 / 16 and table.fractions["Co"][0] == 0.5
    problem = site_problem(table, "Tc (K)", 0, amplitudes=True)
    assert problem.names.tolist() == ["P"] and problem.total_amplitude[0] == pytest.approx(2.7 / 16)
    assert problem.X["M_Mn × M_Co"][0] == pytest.approx(1.8 / 256)
    assert "d_Co" in site_problem(table, "M_Co (μB/Å³)", 0, amplitudes=True).X
    columns = fraction_products(pd.DataFrame({"Fe": [0.5, 0], "Al": [0.5, 0.5], "Si": [0, 0.5]}))[0]
    assert list(columns) == ["d_Fe", "d_Al", "d_Si", "d_Fe × d_Al"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Occupancy", "Share", "no column “Occupancy”"),
        ("Mn,0.5", "Mx,0.5", "Row 4.*element"),
        ("Mn,0.5", "Mn,0.9", "more than full"),
        ("-3,,", ",,", "Row 4.*moment"),
        ("0.4,,", "0.4,,600", "several values"),
        ("2,2,", "2,0.57,", "Row 6.*lattice"),
    ],
)
def test_a_bad_site_table_names_its_row(old, new, cause):
    with pytest.raises(MatsimError, match=cause):
        sites(SITES.replace(old, new))


def test_the_power_law_yardstick():
    M = np.linspace(0, 0.3, 40)[:, None]
    parity = yardsticks.cross_predict(
        yardsticks.power_law, M, 900 * M[:, 0] ** 0.7, np.arange(40) % 4
    )
    assert parity.mae < 0.01
