"""Setting aside the scans that would cut all the others short."""

from dataclasses import replace

import streamlit as st

from matsim_core.common.records import digest
from matsim_core.project.pattern_accounts import set_aside_account
from matsim_core.project.report import Block
from matsim_core.ui import recording
from matsim_core.ui.cache import cached
from matsim_core.ui.text import literal
from matsim_core.ui.xrd.library import control
from matsim_core.ui.xrd.stages import InUse
from matsim_core.xrd.alignment import at_one_wavelength
from matsim_core.xrd.ranges import coverage_text, cropping_text, short_scans


def comparable(data: InUse, needed: str | None = None) -> InUse:
    """The patterns to put on one axis. The one named `needed` stays in any case."""
    patterns = cached(digest("one wavelength", data.key), lambda: at_one_wavelength(data.patterns))
    found = cached(digest("short scans", data.key), lambda: short_scans(patterns))
    short = [row for row in found if patterns[row].name != needed]
    with st.container():
        if short:
            names, notice = [patterns[row].name for row in short], st.empty()
            them = "it" if len(short) == 1 else "them"
            label = f"Use {them} anyway, and compare all patterns over the shorter range"
            if not st.toggle(label, **control(f"keep short {digest(names)}")):
                text = f"{coverage_text([patterns[row] for row in short])}, which is under half "
                text += "of the others' range."
                notice.warning(f"**Set aside:** {literal(text)}", icon=":material/content_cut:")
                recording.add("set aside", Block(f"Set aside: {text}"))
                patterns = [pattern for pattern in patterns if pattern.name not in names]
                data = _without(data, names)
        if text := cached(digest("cropping", data.key), lambda: cropping_text(patterns)):
            st.info(literal(text), icon=":material/crop:")
            recording.add("cropping", Block(text))
    return data


def _without(data: InUse, names: list[str]) -> InUse:
    kept = ~data.names.isin(names)
    return replace(
        data,
        key=digest(data.key, names),
        patterns=[pattern for pattern in data.patterns if pattern.name not in names],
        samples=data.samples[kept],
        names=data.names[kept],
        account=data.account + set_aside_account(names),
    )
