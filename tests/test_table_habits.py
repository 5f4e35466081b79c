"""Lab habits that once gave a wrong table. All values are made up."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st

from matsim_core import Column, MatsimError, TableReading, parse_formula
from matsim_core.alloys.dataset import Recipe, prepare
from matsim_core.alloys.formula import format_formula
from matsim_core.alloys.suggestions import suggest_target
from matsim_core.alloys.usage import column_uses, unused_rows
from matsim_core.examples.catalogue import EXAMPLES
from matsim_core.tables.export import as_file, to_csv
from matsim_core.tables.layout import read_cells
from tests.lab_tables import WEIGHTS
from tests.test_tables import ods_row, open_document, workbook


def in_atoms(**weights):
    moles = {element: share / WEIGHTS[element] for element, share in weights.items()}
    return pytest.approx({e: n / sum(moles.values()) for e, n in moles.items()}, rel=1e-3)


def row(table, k=0):
    return {element: x for element, x in table.fractions.iloc[k].items() if x}


def lines(header, form, count=12):
    """Each row is `form` with k = 0, 1, 2… and i = 10 + k."""
    return "\n".join([header, *(form.format(k=k, i=10 + k, j=90 - k) for k in range(count))])


STEEL = {"Fe": 89.3, "C": 0.2, "Cr": 10.5}


@pytest.mark.parametrize(
    "text",
    [
        lines("wt.%\nFe,C,Cr,UTS,RA (%)", "bal.,0.2,{i}.5,7{i},4{k}"),
        lines("wt.%\nFe,C,Cr,Ra,HV", "bal.,0.2,{i}.5,1.{k},7{i}"),
        lines("wt.%\nFe,C,Cr,UTS,V (%),P (%)", "bal.,0.2,{i}.5,7{i},1{k},2"),
        lines("wt.%\nNo,Fe,C,Cr,Re (MPa),Ta", "{i},Rest,0.2,{i}.5,7{i},650"),
        lines("Alloy,Fe (wt%),C (wt%),Cr (wt%),HV", "FeCr{i},bal.,0.2,{i}.5,7{i}"),
        lines("Fe (wt%),C total (wt%),Cr (ladle) (wt%),Cr eq (wt%),HV", "bal.,0.2,{i}.5,12,7{i}"),
        lines("Fe (wt%),C (ppm),Cr (wt%),HV", "bal.,2000,{i}.5,7{i}"),
        lines("Fe (g),C (g),Cr (g),HV", "44.65,0.1,5.25,7{i}"),
        lines("Fe,C,Cr,HV", "bal.,0.2,{i}.5,7{i}"),
        lines("Fe,C,Cr,HV\nmass %,mass %,mass %,", "bal.,0.2,{i}.5,7{i}"),
        lines("ID,Composition (wt.%),,,HV\n,Fe,C,Cr,", "S{k},bal.,0.2,{i}.5,7{i}"),
        lines("Steels (wt.%),\nAlloy,HV", "Fe89.3C0.2Cr10.5,7{i}"),
        lines("Alloy,HV", "Fe89.3C0.2Cr10.5,7{i}") + "\n\nAll in weight percent",
        lines("Alloy (wt.%),HV", "FeCr10.5C0.2,7{i}"),
    ],
)
def test_one_steel_written_in_many_ways(read, text):
    assert row(read(text)) == in_atoms(**STEEL)


@pytest.mark.parametrize(
    ("text", "argument", "options"),
    [
        (lines("No,C,Cr,HV", "{i},0.2,{i}.5,7{i}"), "balance=", {"balance": "Fe"}),
        (lines("Fe,C (wt%),Cr (wt%),HV", ",0.2,{i}.5,7{i}"), "balance=", {"balance": "Fe"}),
        (
            lines("Name,C (wt%),Cr (wt%),HV", "FeCr{i},0.2,{i}.5,7{i}"),
            "balance=",
            {"balance": "Fe"},
        ),
        (lines("wt.% (EDS: at.%)\nFe,C,Cr,HV", "bal.,0.2,{i}.5,7{i}"), "basis=", {"basis": "wt"}),
        (
            lines("Fe (wt%),C (wt%),Cr (wt%),Ra (wt%),HV", "bal.,0.2,{i}.5,22,7{i}"),
            "columns=",
            {"columns": {"Ra (wt%)": "property"}},
        ),
        (
            lines("Fe (wt%),C (wt%),Cr (wt%),B,HV", "bal.,0.2,{i}.5,1.{k},7{i}"),
            "columns=",
            {"columns": {"B": Column("property")}},
        ),
        (
            lines("wt.%\nFe,C,Cr aim,Cr measured,HV", "bal.,0.2,14,{i}.5,7{i}"),
            "composition=",
            {"composition": ["Fe", "C", "Cr measured"]},
        ),
        (
            "wt.%,A,B,C2\nFe,89.3,80,70\nC,0.2,0.1,0.3\nCr,10.5,19.9,29.7\nHV,200,210,230",
            "transposed=",
            {"transposed": True, "basis": "wt"},
        ),
    ],
)
def test_two_readings_are_asked_about_and_the_answer_settles_them(read, text, argument, options):
    with pytest.raises(MatsimError, match=argument):
        read(text)
    assert row(read(text, **options)) == in_atoms(**STEEL)


def test_a_title_that_mentions_ppm_makes_a_light_element_suspect(read):
    text = lines("wt.% or ppm\nFe,Cr,B,HV", "bal.,{i},5,7{i}")
    with pytest.raises(MatsimError, match="hard to believe"):
        read(text)
    assert row(read(text, columns={"B": {"unit": "ppm"}})) == in_atoms(Fe=89.9995, Cr=10, B=5e-4)


def test_named_columns_of_a_steel_are_not_scaled_without_its_iron(read):
    text = lines("C,Cr,HV", "0.2,{i}.5,7{i}")
    with pytest.raises(MatsimError, match="balance="):
        read(text, composition=["C", "Cr"], basis="wt")
    assert row(read(text, balance=False, basis="at")) == pytest.approx(
        {"C": 2 / 107, "Cr": 105 / 107}
    )


def test_any_column_can_be_named_as_an_amount(read):
    text = lines("Eisen;Kohle;Chrom;Härte", "Rest;0,2;{i},5;7{i}")
    columns = {"Eisen": {"element": "Fe"}, "Kohle": {"element": "C"}, "Chrom": {"element": "Cr"}}
    assert row(read(text, columns=columns, basis="wt")) == in_atoms(**STEEL)
    with pytest.raises(MatsimError, match="of which element"):
        read(text, columns={"Chrom": "amount"})


def test_columns_in_both_bases_each_keep_their_own(read):
    atoms = read(lines("Fe,Cr (wt%),N (at%),HV", "bal.,18,2,7{i}")).fractions.iloc[0]
    weights = atoms * [WEIGHTS[element] for element in atoms.index]
    assert (atoms["N"], weights["Cr"] / weights.sum()) == pytest.approx((0.02, 0.18), rel=1e-3)


def test_a_standards_name_is_no_formula(read):
    text = "Alloy,HV\nAlMg3,60\nAlMg5,70\nAlSi7Mg0.3,90\n"
    with pytest.raises(MatsimError, match="basis="):
        read(text)
    assert row(read(text, basis="wt")) == in_atoms(Al=97, Mg=3)
    assert row(read(text, basis="at")) == {"Al": 0.25, "Mg": 0.75}


@pytest.mark.parametrize("word", ["?", "#REF!", "tbd", "n.d.", "x", "<2"])
def test_an_unknown_amount_costs_its_row(read, word):
    text = lines("Fe (at%),Cr (at%),HV", "bal.,{i},7{i}").replace(",11,", f",{word},")
    table = read(text)
    assert table.fractions["Cr"].isna().tolist() == [k == 1 for k in range(12)]
    assert word in prepare(table).left_out["Reason"].item()
    assert row(read(text, zeros=[word]), 1) == {"Fe": 1}


@pytest.mark.parametrize("word", ["tr.", "trace", "<0.01", "-", "nil"])
def test_a_column_of_traces_is_an_amount_where_it_gives_one(read, word):
    text = lines("Fe (at%),Cr (at%),Mo (at%),HV", f"bal.,{{i}},{word},7{{i}}")
    table = read(text.replace(f"10,{word}", "10,2.5"))
    assert table.fractions["Mo"].tolist() == [0.025] + [0] * 11


def test_an_errors_cell_in_a_workbook_is_not_an_empty_one(read):
    rows = [["Fe (at%)", "Cr (at%)", "HV"], *(["bal.", cell, 200] for cell in (10, "#REF!", 12))]
    assert list(read(workbook(a=rows), "book.xlsx").composition.problems) == [1]


@pytest.mark.parametrize(
    ("formula", "element", "share", "multiplied"),
    [
        ("Cu0.10(FeCoNi)", "Cu", 0.1, 0.1 / 3.1),
        ("(FeCoNi)Al0.2", "Al", 0.2, 0.2 / 3.2),
        ("Sm(CoFe)7", "Sm", 1 / 8, 1 / 15),
        ("Al5(FeCoNi)", "Al", 0.05, 5 / 8),
        ("Fe((CoNi)0.8Cr0.2)", "Fe", 0.5, 1 / 2.8),
        ("(FeCoNi)0.8(AlSi)0.2", "Al", 0.1, 0.2 / 2.8),
    ],
)
def test_brackets_with_two_readings(read, formula, element, share, multiplied):
    text = f"Alloy,HV\n{formula},150\nFeCoNi,130\n"
    assert "brackets=" in " ".join(read(text).notes) and 0 in read(text).composition.problems
    assert row(read(text, brackets="share"))[element] == pytest.approx(share)
    assert row(read(text, brackets="multiply"))[element] == pytest.approx(multiplied)


MAGNETS = lines("Formula;Tc (K)", "Fe{j}Ni{i};10{i},5")


@pytest.mark.parametrize(
    "text",
    [
        "Magnets\n" + MAGNETS.replace("(K)", "(K);Note").replace("13,5", "13,5;cracked"),
        "Magnets, lab 2\nSecond series, May\n" + MAGNETS,
        "Magnets;Book 7\n" + MAGNETS,
        "Project;X12\nTemperature;300\nLoad;5\nRun;7\n" + MAGNETS,
        MAGNETS.replace("13,5", "13,5;remeasure"),
        MAGNETS.replace("(K)", "(K)\n\nFe3Xx;n.m."),
        MAGNETS.replace("1013,5", "1013.5"),
        MAGNETS + "\n\nFormula;Tc (°C)\nFe5Ni;700,5\nFe4Ni;690,5",
        lines("Sample;Formula;Tc (K)", "# {k};Fe{j}Ni{i};10{i},5"),
    ],
)
def test_the_header_and_the_rows_are_found(read, text):
    dataset = prepare(read(text))
    assert dataset.label == "Tc (K)" and dataset.y.tolist() == [1010.5 + k for k in range(12)]


@pytest.mark.parametrize("cell", ["<5", "cracked"])
def test_a_first_row_without_a_number_is_no_header(read, cell):
    assert list(read(f"Name,Value\nIron,{cell}\nSteel,2\nBrass,3\nZinc,4\n").frame) == [
        "Name",
        "Value",
    ]


def test_a_header_without_the_column_of_row_numbers(read):
    table = read('"Formula" "Tc"\n"1" "FeCo" 100\n"2" "FeNi" 200\n"3" "FeAl" 300')
    assert table.frame["Tc"].tolist() == [100, 200, 300] and table.has_composition


def test_header_rows_are_joined(read):
    header = "Sample,Composition,,Strength,\n,Fe,Cr,Yield,Tensile\n,at.%,at.%,MPa,MPa"
    names = ["Sample", "Fe (at.%)", "Cr (at.%)", "Strength Yield (MPa)", "Strength Tensile (MPa)"]
    assert list(read(lines(header, "S{k},{j},{i},2{i},5{i}")).frame) == names


def test_a_row_whose_cells_would_shift_is_listed_and_can_be_forced(read):
    text = "Formula,Tc\nFe,1\nCo,2,5\nNi,3\nMn,4\n"
    table = read(text)
    assert table.frame["Tc"].tolist() == [1, 3, 4] and "3 cells" in table.notes[0]
    assert unused_rows(table, prepare(table))["Row"].tolist() == [3]
    assert read(text, keep=3, skip=[5]).frame["Tc"].tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    "text", [",alloy,phase\n0,FeCo,B2\n1,FeNi,L10", "Alloy,Ref\nFeCo,7\nFeNi,3"]
)
def test_an_index_or_a_reference_number_is_never_the_target(read, text):
    table = read(text)
    assert table.has_composition and suggest_target(table) is None


def test_neighbours_settle_a_stray_decimal_mark(read):
    text = lines("Formula;Ms;N", "Fe{j}Ni{i};2,{i};9{i}")
    table = read(text.replace("2,13;913", "2.045;1.013"))
    assert table.frame.iloc[3].tolist()[1:] == [2.045, 1013]
    unsettled = lines("Formula;Ms;a", "Fe{j}Ni{i};2,{i};2.8{i}")
    with pytest.raises(MatsimError, match="thousands"):
        read(unsettled)
    assert read(unsettled, columns={"a": {"thousands": False}}).frame["a"][0] == 2.81


@pytest.mark.parametrize("cell", ["1013000", "1,013", "-999"])
def test_a_value_far_from_all_others_is_left_out_until_confirmed(read, cell):
    text = MAGNETS.replace("1013,5", cell)
    assert "far from every other" in prepare(read(text)).left_out["Reason"].item()
    assert len(prepare(read(text, columns={"Tc (K)": {"extremes": "keep"}})).y) == 12


def test_a_property_that_spans_orders_of_magnitude_keeps_every_value(read):
    for seed in range(20):
        values = np.random.default_rng(seed).lognormal(3, 2, 60)
        assert not read(pd.Series(values, name="Hc").to_csv()).questions


@pytest.mark.parametrize("header", ["Heat treatment", "State"])
@pytest.mark.parametrize(
    "kinds", [["1050 WQ", "1050 AC", "900 WQ", "900 FC"], ["as-cast", "500 °C", "700 °C", "900 °C"]]
)
def test_treatments_are_categories(read, header, kinds):
    rows = [f"Fe{90 - k}Ni{10 + k},{kinds[k % 4]},{200 + k}" for k in range(16)]
    dataset = prepare(read("\n".join([f"Formula,{header},HV", *rows])), Recipe(columns=(header,)))
    assert dataset.condition_descriptors.shape == (16, 4)


def test_type_and_unit_can_be_overruled(read):
    columns = {"Furnace": {"type": "category"}, "T": {"unit": "K"}}
    table = read("Furnace,T\n1,300\n2,100 °C\n1,500\n", columns=columns)
    assert table.frame.values.tolist() == [["1", 300], ["2", 373.15], ["1", 500]]
    assert prepare(table, Recipe("T", columns=("Furnace",))).label == "T (K)"


def test_results_do_not_describe_each_other_and_each_column_has_its_reason(read):
    header = "Valence electron number,Shear modulus (GPa),Proof stress (MPa),Hardness (HV)"
    text = lines(header, "6.{i},{j},3{i},4{i}")
    table = read(text)
    dataset = prepare(table)
    assert dataset.conditions == ("Valence electron number",)
    assert [q.text.count("Shear modulus") for q in table.questions] == [1]
    uses = column_uses(table, dataset)["Use"].str.partition(":")[0].tolist()
    assert uses == ["A descriptor", "Not used", "Not used", "The target"]
    assert len(prepare(read(text, columns={"Shear modulus (GPa)": "condition"})).conditions) == 2


PERCENT_ROWS = [["Fe", "Cr (wt%)", "Elongation"], *(["bal.", k / 10, k / 8] for k in (1, 2, 3))]


def percent_xlsx():
    book = openpyxl.load_workbook(io.BytesIO(workbook(a=PERCENT_ROWS)))
    for k in (2, 3, 4):
        book.active[f"B{k}"].number_format, book.active[f"C{k}"].number_format = "0%", "0.0 %"
    book.active.row_dimensions[3].hidden = True
    book.save(file := io.BytesIO())
    return file.getvalue()


def percent_xls():
    sheet = (book := xlwt.Workbook()).add_sheet("a")
    for (i, k), _ in np.ndenumerate(np.zeros((4, 3))):
        sheet.write(i, k, PERCENT_ROWS[i][k], xlwt.easyxf(num_format_str="0.0%"))
    sheet.row(2).hidden = True
    book.save(file := io.BytesIO())
    return file.getvalue()


def percent_ods():
    rows = [ods_row(*cells).replace('"float"', '"percentage"') for cells in PERCENT_ROWS]
    rows[2] = rows[2].replace("-row>", '-row table:visibility="collapse">', 1)
    return open_document("".join(rows))


@pytest.mark.parametrize("write", [percent_xlsx, percent_xls, percent_ods])
def test_percent_formats_read_as_shown_and_hidden_rows_are_mentioned(read, write):
    table = read(write(), "book.xls")
    assert row(table) == in_atoms(Fe=90, Cr=10)
    assert prepare(table).label == "Elongation (%)" and prepare(table).y.tolist() == [
        12.5,
        25,
        37.5,
    ]
    assert "hides 1 row: 3" in table.notes[0]


def test_a_printed_percent_sign_multiplies_nothing_and_a_hidden_sheet_is_passed_over(read):
    old, new = ([["x", "y"], *([k, k + shift] for k in range(4))] for shift in (1, 50))
    book = openpyxl.load_workbook(io.BytesIO(workbook(old=old, new=new)))
    book["old"].sheet_state, book["new"]["B2"].number_format = "hidden", '0"%"'
    book.active = 1
    book.save(file := io.BytesIO())
    assert read(file.getvalue(), "book.xlsx").frame["y"][0] == 50
    assert read(file.getvalue(), "book.xlsx", sheet="old").frame["y"][0] == 1


def test_the_encoding_separator_and_header_can_be_named(read):
    content = lines("합금,Tc (℃)", "Fe{j}Co{i},1{i}").encode("cp949")
    assert read(content, encoding="cp949").values.units == {"Tc (℃)": "°C"}
    assert "encoding" in read(content).notes[0]
    table = read("a b|c\n1 2|3\n4 5|6\n7 8|9", reading=TableReading(separator=" ", header=()))
    assert table.frame["Column 2"].tolist() == ["b|c", "2|3", "5|6", "8|9"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"encoding": "klingon"}, "encoding is"),
        ({"separator": "::"}, "separator is"),
        ({"header": 99}, "nothing in row 99"),
        ({"header": "first"}, "row numbers"),
        ({"columns": {"Tc": "property"}}, "no column “Tc”"),
        ({"columns": {"Tc (K)": "result"}}, "role is"),
        ({"columns": {"Tc (K)": {"colour": 1}}}, "with the fields"),
        ({"delimiter": ";"}, "no option 'delimiter'"),
    ],
)
def test_a_wrong_option_is_named(read, options, cause):
    with pytest.raises(MatsimError, match=cause):
        read(MAGNETS, **options)


@given(
    st.dictionaries(
        st.sampled_from(["Fe", "Cr", "Ni", "Cu", "Zn", "B", "Ti", "Al", "V"]),
        st.sampled_from([1, 4, 6, 8, 18, 37, 4e-5, 1.234e-7, 99.996, 20000]),
        min_size=2,
    )
)
def test_every_formula_that_is_written_reads_back(amounts):
    assert parse_formula(format_formula(amounts)) == pytest.approx(amounts, rel=1e-3)


def test_an_exponent_in_a_formula():
    assert parse_formula("Cu1B4e-05") == {"Cu": 1, "B": 4e-5}


def test_a_written_table_reads_back_the_same(read):
    frame = pd.DataFrame(
        {"Name": ["=a", "-b", "c"], "Cu (at.%)": [99.996, 50, 1.234], "y": [1.234, -2e-9, 1e20]}
    )
    frame["B (at.%)"] = 100 - frame["Cu (at.%)"]
    table = read(to_csv(frame))
    pd.testing.assert_frame_equal(table.frame, frame)
    assert table.fractions["B"][0] == pytest.approx(4e-5)


@pytest.mark.parametrize("key", EXAMPLES)
def test_each_example_is_kept_as_a_file_that_reads_back_and_asks_nothing(key, request, read):
    if not EXAMPLES[key].origin.simulated:
        request.getfixturevalue("data")
    cells = EXAMPLES[key].load()
    again = read_cells(as_file(cells), "example")
    assert again.text.equals(cells.text) and np.array_equal(again.source_rows, cells.source_rows)
    assert read(as_file(cells)).questions == ()


@pytest.mark.parametrize(
    "text",
    [
        "Alloy,HV\nMg90Ni10,5\nMg80Ni20,4\n\nRaw metals were 99.9 wt.% pure,",
        "Table 2. Hydrogen capacity (wt.%)\nAlloy,Capacity\nMg90Ni10,5.5\nMg80Ni20,4",
        "Mg,Ni,HV\n90,10,3\n80,20,4\n\nOxygen was below 0.01 wt.%,,",
        "Mg (at%),Ni (at%),H capacity (wt%)\nbal,10,6.1\nbal,20,5",
        "Mg, ат.%;Ni, ат.%;HV\nост.;10;60\nост.;20;50",
    ],
)
def test_wt_percent_of_something_else_leaves_the_composition_alone(read, text):
    assert row(read(text)) == pytest.approx({"Mg": 0.9, "Ni": 0.1})


@pytest.mark.parametrize(
    ("text", "argument"),
    [
        ("Doped with 2 wt.% of oxide\nAlloy,HV\nMg90Ni10,5\nMg80Ni20,4", "basis="),
        ("Alloy,YS\nTi3Al2.5V,520\nTi5Al2.5Sn,800\nTi13Nb13Zr,900", "basis="),
        ("Ni (wt%),Cr (wt%),Nb+Ta (wt%),HV\nbal,19,5.1,300\nbal,18,4,310", "columns="),
        ("Mg (wt%),Ni (wt%),H (wt%)\nbal,10,6.1\nbal,18,5", "hard to believe"),
        ("Fe,Chrom,HV\nbal,19,300\nbal,18,310", "columns="),
        ("Element,S1,S2,S3\nFe,bal.,bal.,bal.\nC,0.1,0.2,0.3\nHV,200,210,190", "transposed="),
    ],
)
def test_more_that_is_asked(read, text, argument):
    with pytest.raises(MatsimError, match=argument):
        read(text)


def test_names_without_their_dashes_and_a_basis_for_each_row(read):
    assert row(read("Alloy,YS\nTi6Al4V,9\n", basis="wt")) == in_atoms(Ti=90, Al=6, V=4)
    table = read("Alloy,Basis,HV\nCu90Al10,wt%,150\nCu90Al10,at%,100\nCu90Zn10,at%,90")
    assert row(table) == in_atoms(Cu=90, Al=10) and row(table, 1) == {"Cu": 0.9, "Al": 0.1}


def test_a_workbooks_uncalculated_formula_is_unknown_and_a_hidden_column_is_mentioned(read):
    rows = [["Fe (at%)", "Cr (at%)", "HV"], *(["bal.", cell, 200] for cell in (10, "=9*2", 12))]
    book = openpyxl.load_workbook(io.BytesIO(workbook(a=rows)))
    book.active.column_dimensions["C"].hidden = True
    book.save(file := io.BytesIO())
    table = read(file.getvalue(), "book.xlsx")
    assert list(table.composition.problems) == [1] and "hides 1 column: 3" in table.notes[0]


def test_a_keyword_overrules_a_filled_description(read):
    text = lines("at.%\nFe,C,Cr,HV", "bal.,0.2,{i}.5,7{i}")
    assert row(read(text, reading=read(text).reading, basis="wt")) == in_atoms(**STEEL)


def test_a_count_beside_one_result_describes_the_rows(read):
    assert prepare(read(lines("Passes,HV", "{k},2{i}"))).conditions == ("Passes",)
