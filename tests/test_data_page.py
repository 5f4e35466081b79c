from dataclasses import replace

import pytest

from matsim_core.examples.simulated import magnets
from matsim_core.ui.workspace import Draft
from tests.pages import DATA, SIMILARITY, answer, control, open_page, paste, settle, text
from tests.test_tables import workbook

TABLE = "Formula\tRoute\tTc (K)\tMs\nFeCo\tcast\t100\t1\nFeCo\tcast\t300\t2\nFe1-xCox\tcast\t5\t3\n"
TABLE += "FeNi\tmilled\t57-65 K\t4\nNiAl\tmilled\t~25 K\t5\n"


@pytest.fixture
def app():
    return open_page(DATA)


def in_use(app):
    return app.session_state["active"].dataset


def test_it_opens_on_a_simulated_example(app):
    assert "300 of 300 rows" in text(app) and "Simulated data" in text(app)
    assert len(app.get("plotly_chart")) == 2


def test_paste_and_choices_reach_the_dataset_and_survive_a_page_switch(app):
    paste(app, TABLE)
    assert in_use(app).y.tolist() == [100, 300, 61, 25]
    assert "4 of 5 rows" in text(app) and "midpoint" in text(app)
    control(app.toggle, "Merge repeats").set_value(True)
    control(app.selectbox, "Descriptors").set_value("fractions")
    control(app.multiselect, "Conditions").set_value(["Route"]).run()
    assert in_use(app).descriptors.frame.shape == (3, 6)
    settle(app.switch_page(SIMILARITY))
    assert "Too few rows" in text(app)
    settle(app.switch_page(DATA))
    assert in_use(app).y.tolist() == [200, 61, 25]
    assert in_use(app).descriptors.frame.shape == (3, 6)


def test_a_condition_that_becomes_the_target_leaves_the_descriptors(app):
    paste(app, TABLE)
    control(app.multiselect, "Conditions").set_value(["Ms"]).run()
    control(app.selectbox, "Target").set_value("Ms").run()
    assert not app.error and in_use(app).descriptors.frame.shape == (4, 135)


def test_left_out_rows_show_their_reason(app):
    paste(app, TABLE)
    app.session_state["details"] = "Left out"
    assert "variable x" in app.run().dataframe[0].value["Reason"].iloc[0]


def test_atoms_or_weight_is_asked_before_the_table_is_used(app):
    paste(app, "Fe,Si,y\n90,10,1\n80,20,2\n")
    assert len(in_use(app).y) == 300 and "stays in use" in text(app)
    answer(app, "by weight", "Weight (wt.%)")
    assert in_use(app).fractions["Si"][0] == pytest.approx(0.181, abs=1e-3)


def test_the_decimal_mark_and_doubtful_columns_are_asked_about(app):
    paste(app, "Al;Co;y\n1;1;1,043\n2;1;7\n4;1;9\n")
    answer(app, "decimal mark", "A point")
    answer(app, "makes up the rest", "Nothing: they are ratios")
    answer(app, "by weight", "Atoms (at.%)")
    assert (in_use(app).y[0], in_use(app).fractions["Al"][2]) == (1043, 0.8)


def test_choosing_a_sheet(app):
    rows = [["x", "y"], [1, 5], [3, 2], [4, 9]]
    content = workbook(first=rows, second=[*rows, [8, 1]])
    app.file_uploader[0].set_value(("book.xlsx", content, "application/zip")).run()
    assert len(in_use(app).y) == 3
    control(app.selectbox, "Sheet").set_value("second").run()
    assert len(in_use(app).y) == 4


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\x89PNG\r\n\x1a\n\x00", "not a table"),
        (b"Formula,Tc\nFeCo,5\nFeNi,5\n", "constant"),
        (b"Formula,Tc\nFeCo,\nFe1-xNix,5\n", "No row is usable"),
        (b"Formula,Note\nFeCo,good\nFeNi,bad\n", "No column holds numbers"),
        pytest.param((b"1," * 2001 + b"1\n") * 3, "limit", id="too wide"),
    ],
)
def test_bad_input_names_its_cause_and_the_loaded_data_stays(app, content, cause):
    paste(app, TABLE)
    app.file_uploader[0].set_value(("bad.csv", content, "text/csv")).run()
    assert not app.exception and cause in text(app)
    assert in_use(app).y.tolist() == [100, 300, 61, 25]


def test_a_table_too_long_for_similarity_offers_a_sample(app):
    paste(app, magnets(15_100)[0].to_csv(index=False))
    assert "at most 15,000 rows" in text(app)
    control(app.number_input, "Random sample").set_value(500).run()
    assert len(in_use(app).y) == 500 and not app.warning


STEELS = "No,C,Cr,Furnace,HV\n" + "".join(
    f"{k + 1},0.2,{10 + k},{k % 2},{200 + k}\n" for k in range(8)
)


def choose(app, label, value):
    box = next(box for box in app.selectbox if box.label == label)
    return settle(box.set_value(value).run())


def test_the_raw_cells_show_each_row_and_role(app):
    paste(app, "Simulated, in at.%\nName,Fe,Cr,HV\nA,90,10,1\nB,80,?,2\nC,70,30,3\nMean,,,2")
    shown = app.dataframe[0].value
    assert list(shown)[2:] == ["1 · Label", "2 · Amount of Fe", "3 · Amount of Cr", "4 · Property"]
    assert shown["Read as"].str.partition(":")[0].tolist() == [
        *["Skipped", "Header", "Data", "Left out", "Data", "Skipped"]
    ]
    assert not app.radio and "Row 3 holds, in at.%: 90 Fe and 10 Cr" in text(app)


def test_answers_are_offered_for_the_next_file_and_can_be_taken_back(app):
    answer(answer(paste(app, STEELS), "makes up the rest", "Fe"), "by weight", "Weight (wt.%)")
    carbon = in_use(app).fractions["C"][0]
    assert carbon == pytest.approx(0.0092, abs=1e-4)
    paste(app, STEELS.replace(",20", ",30"))
    assert in_use(app).y[0] == 200 and "had the same headers" in text(app)
    settle(control(app.button, "the same way").click().run())
    assert (in_use(app).y[0], in_use(app).fractions["C"][0]) == (300, carbon)
    settle(control(app.button, "Fe is the balance").click().run())
    assert control(app.radio, "makes up the rest").value is None
    assert "same headers" not in text(paste(app, STEELS.replace("HV", "UTS")))


def test_a_columns_role_element_type_and_unit_can_be_changed(app):
    paste(app, "at.%\n" + STEELS.replace("C,Cr", "Fe,Chrom").replace("0.2", "bal."))
    choose(choose(app, "Change the column", "Chrom"), "Role", "amount")
    assert "of which element" in text(app)
    assert in_use(choose(app, "Element", "Cr")).fractions["Cr"][0] == 0.1
    assert in_use(choose(app, "Unit", "ppm")).fractions["Cr"][0] == pytest.approx(1e-5)
    choose(choose(app, "Change the column", "Furnace"), "Role", "condition")
    choose(app, "Type", "category")
    assert list(in_use(app).condition_descriptors) == ["Furnace: 0", "Furnace: 1"]
    assert not in_use(choose(app, "Role", "ignored")).conditions


def test_encoding_separator_and_header_can_be_changed(app):
    content = "합금;x;Tc (℃)\nFeCo;1;5\nFeNi;2;7\nFeAl;3;6\nFeMn;4;9".encode("cp949")
    settle(app.file_uploader[0].set_value(("a.csv", content, "")).run())
    assert in_use(choose(app, "Encoding", "cp949")).label == "Tc (°C)"
    assert "No column holds numbers" in text(choose(app, "Separator", "|"))
    choose(app, "Separator", ";")
    settle(control(app.multiselect, "Skip rows").set_value([3]).run())
    assert in_use(app).y.tolist() == [5, 6, 9]
    settle(control(app.multiselect, "Header rows").set_value([2]).run())
    assert in_use(app).y.tolist() == [6, 9] and in_use(app).target == "5"


def test_a_typed_point_among_decimal_commas_and_an_edit_that_outlasts_a_change():
    rows = "".join(f"Fe{90 - k}Co{10 + k};2,{10 + k}\n" for k in range(6))
    content = f"Formula;Ms (T)\n{rows}".encode()
    draft = Draft("a.csv", content, "key", 1, edits=((4, "Ms (T)", "1.875"),))
    assert draft.dataset.y[2] == 1.875
    assert replace(draft, reading={"skip": [2], "decimal": ","}).dataset.y[1] == 1.875


def test_choices_and_edits_follow_their_columns_through_another_encoding(app):
    rows = "".join(f"Fe{90 - k}Co{10 + k};{k % 2};{700 + k};{k * k}\n" for k in range(8))
    paste(app, f"Formula;Öfen;Härte;Tc (°C)\n{rows}")
    choose(choose(choose(app, "Target", "Härte"), "Change the column", "Öfen"), "Role", "condition")
    app.session_state["draft"] = replace(app.session_state["draft"], edits=((2, "Härte", "900"),))
    dataset = in_use(choose(settle(app), "Encoding", "cp1252"))
    assert (dataset.target, dataset.conditions, dataset.y[0]) == ("HÃ¤rte", ("Ã–fen",), 900)
    assert in_use(settle(control(app.button, "1 cell edited").click().run())).y[0] == 700
