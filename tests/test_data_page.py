import pytest

from matsim_core.examples.simulated import magnets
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
    answer(app, "makes up the rest", "Nothing: scale them to 100%")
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
