"""Each published table, from its upload to a result on each alloy page."""

import pytest

from tests.pages import DATA, answer, control, open_page, settle, text

FILES = [
    "DS1-RAW.csv",
    "MPEA_dataset.csv",
    "MagneticMaterials_All.csv",
    "TC_ReCo_detail_descriptor.csv",
    "database_example_trainTL.csv",
    "database_total.xlsx",
    "hea4_physprop.csv",
    "m-tcsum_nur_new.csv",
]
RESULTS = {
    "pages/2_Similarity.py": "Each cell is a pair",
    "pages/3_Descriptors.py": "best leave-one-out R²",
    "pages/4_Equations.py": "cross-validated R²",
    "pages/6_What_if.py": "Nearest known",
}


@pytest.mark.parametrize("name", FILES)
def test_from_upload_to_a_result_on_each_page(data, name, monkeypatch):
    for budget in ("plan._QUICK", "validation._NESTED_COST"):
        monkeypatch.setattr(f"matsim_core.relevance.{budget}", 0.2)
    app = open_page(DATA)
    app.session_state["draws"] = 10
    settle(app.file_uploader[0].set_value((name, (data / "alloys" / name).read_bytes(), "")).run())
    if name.endswith(".xlsx"):
        answer(app, "by atoms or by weight", "Atoms (at.%)")
    rows = len(app.session_state["active"].dataset.y)
    assert app.session_state["active"].title == name
    assert ("take a random sample" in text(app)) == (rows > 15_000)
    settle(control(app.number_input, "Random sample").set_value(45).run())  # to keep this quick
    for page, result in RESULTS.items():
        assert result in text(settle(app.switch_page(page))) and not app.error, page
