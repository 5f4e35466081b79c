import numpy as np
import pytest

from matsim_core import MatsimError, parse_formula


def first_row(table):
    return {element: x for element, x in table.fractions.iloc[0].items() if x}


@pytest.mark.parametrize(
    "text",
    [
        "Alloy,Tc\nFe3Co,900\nFeCo,950\n",
        "Fe,Co,Tc\n75,25,900\n50,50,950\n",
        "Fe,Co,Tc\n75,25,0.9\n50,50,0.95\n",
        "Fe,Co,Tc,V,B,H,Br\n0.75,0.25,900,12,1.1,5,1.2\n0.5,0.5,950,11,1.4,5,1.3\n",
        "No,FE,CO,y\n1,75,25,9\n2,50,50,8\n",
        "Iron (at.%),Cobalt (at.%),Tc (K)\n75,25,900\n50,50,950\n",
        "x_Fe,x_Co,x_Ni,Tc\n0.75,0.25,,900\n0.5,,0.5,950\n",
        "Fe,Co,Tc\nbal.,25,9\nBal,50,8\n",
        "Fe,Co,K,H\nbal,25,9,3\nBAL,50,8,4\n",
        "System,Fe,Co,Tc\nFe-Co,75,25,900\nFe-Co,20,80,800\n",
        "<b>Fe</b>,x<sub>Co</sub>,Tc\n75,25,900\n50,50,950\n",
        "fe,co,b,tc\n75,25,0,900\n50,30,20,950\n",
        "Fe,Co,Tc\n12,4,900\n8,8,950\n",
        "element1,element2,element3,element4,Tc\nFe,Fe,Fe,Co,900\nFe,Co,,,950\n",
        "element1,amount1,element2,amount2,Tc\nFe,3,Co,1,900\nFe,1,Co,1,950\n",
        "Structure,Formula,Fe,Co\nCu3Au,Fe3Co,10,90\nCsCl,FeCo,20,80\n",
    ],
)
def test_ways_to_give_a_composition(read, text):
    assert first_row(read(text)) == pytest.approx({"Fe": 0.75, "Co": 0.25})


def test_technetium_boron_and_vanadium_count_where_they_add_up(read):
    table = read("Fe,Tc,B,V,y\n70,20,6,4,1\n50,25,20,5,2\n")
    assert first_row(table) == pytest.approx({"Fe": 0.7, "Tc": 0.2, "B": 0.06, "V": 0.04})


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Ti (wt.%),Al (wt.%),V (wt.%),y\n90,6,4,1\n80,10,10,2\n", {}),
        ("Ti,Al,V,y\n90 wt%,6 wt%,4 wt%,1\n80 wt%,10 wt%,10 wt%,2\n", {}),
        ("Compositions in wt.%\n\nTi,Al,V,y\nbal.,6,4,1\nbal.,10,10,2\n", {}),
        ("Ti,Al,V,y\n90,6,4,1\n80,10,10,2\n", {"basis": "wt"}),
        ("Al,V,y\n6,4,1\n9,3,2\n", {"basis": "wt", "composition": ["Al", "V"], "balance": "Ti"}),
        ("Alloy (wt%),y\nTi90Al6V4,1\nTi80Al20,2\n", {}),
    ],
)
def test_weight_shares(read, text, options):
    assert first_row(read(text, **options)) == pytest.approx(parse_formula("Ti-6Al-4V"))


def test_an_unstated_basis_is_flagged(read):
    table = read("Fe,Co,y\n75,25,1\n50,50,2\n")
    assert table.composition.layout.basis is None
    assert "at.% or wt.%" in table.notes[-1]


@pytest.mark.parametrize(
    "text",
    [
        "B,H,V,Tc\n1.2,300,11,500\n0.4,120,12,700\n0.9,50,14,650\n",
        "Sample,Phase,Stable,y\nS1,FCC,Y,1\nS2,BCC,N,2\nHS3,FCC,Y,3\n",
        "u,size,y\n1,9.5,2\n2,4,3\n4,1,1\n",
        "U,size,Y\n1,9.5,2\n2,4,3\n4,1,1\n",
        "u,v,Tc\n0.2,0.8,300\n0.5,0.5,400\n0.9,0.1,500\n",
        "<b>$x$,Fe,z\n20,80,1\n50,50,2\n90,10,3\n",
    ],
)
def test_properties_and_codes_are_no_composition(read, text):
    assert read(text).fractions.shape == (3, 0)


def test_columns_in_doubt_are_a_composition_when_named(read):
    text = "Al,Co,Ni,y\n0.5,1,1,1\n2,1,1,2\n0,1,1,3\n"
    assert "don't add up" in read(text).notes[0]
    named = read(text, composition=["Al", "Co", "Ni"])
    assert first_row(named) == pytest.approx({"Al": 0.2, "Co": 0.4, "Ni": 0.4})
    assert not read("Fe,Co\n75,25\n50,50\n", composition=False).has_composition
    with pytest.raises(MatsimError, match="no column “Zn”"):
        read(text, composition=["Al", "Zn"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Formula,y\nFeCo,1\nFe1-xCox,2\nFeNi,3\nNi,4\n", "variable x"),
        ("Formula,y\nFeCo,1\n,2\nFeNi,3\nNi,4\n", "missing"),
        ("Fe,Co,y\n50,50,1\n50,80,2\n60,40,3\n70,30,4\n", "add up to 130"),
        ("Fe,Co,y\n50,50,1\n99,<1,2\n60,40,3\n70,30,4\n", "not an amount"),
        ("Fe,Co,y\n50,50,1\nbal.,bal.,2\n60,40,3\n70,30,4\n", "More than one"),
        ("element1,element2,y\nFe,Co,1\nFe,Qq,2\nFe,Ni,3\nNd,Na,4\n", "not an element"),
        ("FORMULA,y\nFE3AL,1\nFECO,2\nMN3GA,3\nMG2AL,4\n", "may mean"),
    ],
)
def test_an_unreadable_row_is_nan_and_is_named(read, text, cause):
    table = read(text)
    assert np.isnan(table.fractions).all(axis=1).tolist() == [False, True, False, False]
    assert any(note.startswith("Row 3") and cause in note for note in table.notes)


def test_a_column_of_refused_formulas_is_explained(read):
    table = read("Alloy,y\nFe18Cr8Ni,1\nFe20Cr25Ni,2\n")
    assert not table.has_composition and "Write Fe-18Cr-8Ni" in table.notes[0]


def test_a_slip_of_the_shift_key_is_named_but_real_carbonates_are_read(read):
    alloys = "Formula,y\nSmCo5,1\nNdCo5,2\nGdCo5,3\nYCO5,4\n"
    assert "may be a slip for YCo5" in read(alloys).composition.problems[3]
    assert read(alloys.replace("YCO5", "YC1O5")).fractions["O"][3] == pytest.approx(5 / 7)
    assert not read("Formula,y\nCoO,1\nCo3O4,2\nLaCoO3,3\nBaCO3,4").composition.problems
