import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matsim_core import MatsimError, parse_formula
from matsim_core.alloys.elements import symbols
from matsim_core.alloys.formula import read_formula


@pytest.mark.parametrize(
    ("text", "amounts"),
    [
        ("Nd2Fe14B", {"Nd": 2, "Fe": 14, "B": 1}),
        (
            "(Sm0.8Zr0.2)(Fe0.75Co0.25)11.5Ti0.5",
            {"Sm": 0.8, "Zr": 0.2, "Fe": 8.625, "Co": 2.875, "Ti": 0.5},
        ),
        ("Al0.25 Co1 Cr1 Fe1 Ni1", {"Al": 0.25, "Co": 1, "Cr": 1, "Fe": 1, "Ni": 1}),
        ("Co-Cr-Fe-Ni", {"Co": 1, "Cr": 1, "Fe": 1, "Ni": 1}),
        ("Fe₃O₄", {"Fe": 3, "O": 4}),
        ("Co$_2$MnSi", {"Co": 2, "Mn": 1, "Si": 1}),
        ("Fe$_{0.5}$Co<sub>0.5</sub>", {"Fe": 0.5, "Co": 0.5}),
        ("Fe0,5Co0,5", {"Fe": 0.5, "Co": 0.5}),
        ("La2/3Ca1/3MnO3", {"La": 2 / 3, "Ca": 1 / 3, "Mn": 1, "O": 3}),
        ("K4[Fe(CN)6]", {"K": 4, "Fe": 1, "C": 6, "N": 6}),
        ("CuSO4·5H2O", {"Cu": 1, "S": 1, "O": 9, "H": 10}),
        ("Ca(OH)2", {"Ca": 1, "O": 2, "H": 2}),
        ("Al0CoFe", {"Co": 1, "Fe": 1}),
        ("B2 Fe14 Nd2", {"B": 2, "Fe": 14, "Nd": 2}),
        ("Fe50-Co50", {"Fe": 50, "Co": 50}),
        ("Fe-25 at.% Al", {"Fe": 0.75, "Al": 0.25}),
        ("(Fe0.5Co0.5)80B20", {"Fe": 40, "Co": 40, "B": 20}),
        ("(Fe50Co50)80B20", {"Fe": 40, "Co": 40, "B": 20}),
        ("(CoCrNi)93Al7", {"Co": 31, "Cr": 31, "Ni": 31, "Al": 7}),
        ("Nd2(Fe80Co20)14B", {"Nd": 2, "Fe": 11.2, "Co": 2.8, "B": 1}),
        ("C60", {"C": 60}),
        ("Fe18Cr8Ni1", {"Fe": 18, "Cr": 8, "Ni": 1}),
        ("Fe14Nd2B", {"Fe": 14, "Nd": 2, "B": 1}),
        ("Co6Mo6C", {"Co": 6, "Mo": 6, "C": 1}),
        ("Ni4Mn3Al", {"Ni": 4, "Mn": 3, "Al": 1}),
        ("Fe40Mn40Co10Cr9C", {"Fe": 40, "Mn": 40, "Co": 10, "Cr": 9, "C": 1}),
        ("(MnBi)2Fe", {"Mn": 2, "Bi": 2, "Fe": 1}),
    ],
)
def test_spellings(text, amounts):
    assert parse_formula(text) == pytest.approx(amounts)


@pytest.mark.parametrize(
    "text", ["Ti-6Al-4V", "Ti–6Al–4V (wt.%)", "Ti-6 wt% Al-4 wt% V", "6Al-4V-Ti", "Ti90Al6V4 wt%"]
)
def test_weight_notation_gives_atomic_fractions(text):
    moles = {"Ti": 90 / 47.867, "Al": 6 / 26.9815, "V": 4 / 50.9415}
    expected = {symbol: n / sum(moles.values()) for symbol, n in moles.items()}
    assert parse_formula(text) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(
    ("text", "formula", "phase"),
    [
        ("α-Fe", "Fe", "α"),
        (r"$\gamma$-Fe2O3", "Fe2O3", "γ"),
        ("FePt (L10)", "FePt", "L10"),
        ("FePt (L1₀)", "FePt", "L10"),
        ("FeAl(B2)", "FeAl", "B2"),
        ("B2-FeRh", "FeRh", "B2"),
        ("CoCrNi (FCC)", "CoCrNi", "FCC"),
        ("BiFeO3 (BFO)", "BiFeO3", "BFO"),
        ("bcc Fe", "Fe", "bcc"),
    ],
)
def test_a_phase_note_is_a_label_and_adds_no_atoms(text, formula, phase):
    read = read_formula(text)
    assert (read.amounts, read.phase) == (parse_formula(formula), phase)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Fe1-xCox", "variable x"),
        ("YBa2Cu3O7-δ", "variable δ"),
        ("Xx2Fe", "not an element"),
        ("Fe2Q", "not an element"),
        ("fe2o3", "capitals"),
        ("Fe2(Co", "not closed"),
        ("Fe)2", "brackets"),
        ("Co/Pt", "several materials"),
        ("Nd2(Fe,Co)14B", "how much"),
        ("Fe³⁺", "superscript"),
        ("Ti-60Al-50V", "add up to 110"),
        ("Ti-6Al-V", "no amount"),
        ("Ti6Al4V", "Ti-6Al-4V"),
        ("FePd (18% B)", "may change the composition"),
        ("SS304", "grade"),
        ("Fe18Cr8Ni", "Fe-18Cr-8Ni for wt.%, or Fe18Cr8Ni1 for atoms"),
        ("Fe17Cr12Ni2.5Mo", "Fe-17Cr-12Ni-2.5Mo"),
        ("Co28Cr6Mo", "Co-28Cr-6Mo"),
        ("Al6061", "grade"),
        ("CuZn37", "grade"),
        ("FeAl B2", "structure"),
        ("(FeCoNi)0.8(AlSi)0.2", "Multiply"),
        ("Ni(Hf)", "may change the composition"),
        ("", "missing"),
        ("NaN", "missing"),
        (None, "missing"),
        ("Fe0", "no element"),
        ("Fe" * 200, "longer"),
        ("(" * 20 + "Fe" + ")" * 20, "deep"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(MatsimError, match=cause):
        parse_formula(text)


def test_lost_capitals_are_restored_only_where_there_is_one_reading():
    assert read_formula("FE3AL", restore_case=True).amounts == {"Fe": 3, "Al": 1}
    with pytest.raises(MatsimError, match="Co or CO"):
        read_formula("FE3CO", restore_case=True)


@given(
    st.dictionaries(st.sampled_from(sorted(symbols())), st.integers(1, 19), min_size=2, max_size=8)
)
def test_a_written_formula_reads_back(amounts):
    assert parse_formula("".join(f"{symbol}{n}" for symbol, n in amounts.items())) == amounts


@settings(max_examples=1500)
@given(st.lists(st.sampled_from([*"()[]{}-–·/.,%$_ 0159xα₂□٣", "Fe", "O", "B", "wt", "at"])))
def test_any_text_gives_amounts_or_a_refusal(pieces):
    try:
        amounts = parse_formula("".join(pieces))
    except MatsimError:
        return
    assert amounts and all(0 < n < float("inf") for n in amounts.values())
    assert amounts.keys() <= symbols()


def test_the_organic_cations_of_perovskites_are_spelt_out():
    assert parse_formula("FA0.5MA0.5PbI3") == {"C": 1, "H": 5.5, "N": 1.5, "Pb": 1, "I": 3}
    with pytest.raises(MatsimError):
        parse_formula("MAlB")
