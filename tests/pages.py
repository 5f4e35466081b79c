"""Driving pages with Streamlit's AppTest."""

import io
import time

from streamlit.testing.v1 import AppTest

from matsim_core.common.records import digest
from matsim_core.project.file import PROJECT
from tests.conftest import ROOT

DATA, SIMILARITY = "pages/1_Data.py", "pages/2_Similarity.py"


def open_page(path):
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120).run()
    return settle(app.switch_page(path))


def settle(app, **tabs):
    """Rerun as the browser would, with these tabs open, until no background job is left."""
    for _ in range(1200):
        for key, tab in tabs.items():
            app.session_state[key] = tab
        app.run()
        assert not app.exception, app.exception
        slots = app.session_state["jobs"].values()
        if all(slot.job is None or slot.seen[1] for slot in slots):
            for slot in slots:
                _check_saving(slot)
            return app
        time.sleep(0.1)
    raise TimeoutError("a background job did not finish")


_checked = set()


def _check_saving(slot):
    """Every result that any page test meets must come back from a project as it was."""
    if slot.kind and (job := slot.job) and job.done and not job.error and job.key not in _checked:
        _checked.add(job.key)
        PROJECT.write(file := io.BytesIO(), {"result": job.value})
        assert digest(PROJECT.read(file, "file", None)["result"].read(slot.kind)) == digest(
            job.value
        )


def control(elements, label):
    return next(element for element in elements if label in element.label.replace("\\", ""))


def text(app):
    kinds = (app.markdown, app.caption, app.error, app.warning, app.info)
    values = (element.value for kind in kinds for element in kind)
    return "\n".join(values).replace("\\", "").replace("\u2060", "")


def paste(app, content):
    app.text_area(key="pasted").set_value(content)
    return settle(control(app.button, "Read these cells").click().run())


def answer(app, question, label):
    return settle(control(app.radio, question).set_value(label).run())
