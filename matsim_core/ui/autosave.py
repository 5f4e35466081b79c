"""The automatic copy, which brings the work back after a reload, a closed tab or a restart.

A secret in a cookie names each browser's folder, so no other browser can reach it. In there, each
tab's work has a folder, named in the tab's address, with one file for each part.
"""

import hashlib
import json
import logging
import re
import secrets
import shutil
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import streamlit as st

from matsim_core.common.archive import Part
from matsim_core.project.file import ENDING, PROJECT
from matsim_core.ui import cache, runner, storage, work

_COOKIE, _ABOUT = "matsim_visitor", "about.json"
_TOKEN = re.compile(r"[0-9a-f]{8,32}")
_COOKIE_SECONDS = 400 * 86_400  # the most that browsers allow; each visit renews it
_KEPT_OWN, _KEPT_EXAMPLES = 20, 3

_writer = ThreadPoolExecutor(1, "matsim-autosave")
_open_in: dict[Path, str] = {}  # each work's session


@dataclass
class _Copy:
    path: Path
    written: dict[str, object] = field(default_factory=dict)
    last: Future[None] | None = None


@dataclass(frozen=True)
class Earlier:
    path: Path
    titles: list[str]
    time: float
    realm: str


def _shelf() -> Path | None:
    if "visitor" not in st.session_state:
        given = str(st.context.cookies.get(_COOKIE))
        valid = _TOKEN.fullmatch(given) and len(given) == 32
        st.session_state["visitor"] = given if valid else secrets.token_hex(16)
    name = hashlib.sha256(st.session_state["visitor"].encode()).hexdigest()[:24]
    return storage.folder("work", name)


def is_on() -> bool:
    return _shelf() is not None


def failed() -> bool:
    copy = st.session_state.get("copy")
    return bool(copy and copy.last and copy.last.done() and copy.last.exception())


def earlier() -> list[Earlier]:
    """This browser's other works, the latest first."""
    shelf, copy = _shelf(), st.session_state.get("copy")
    return [own for own in _works(shelf) if not copy or own.path != copy.path] if shelf else []


def _works(shelf: Path) -> list[Earlier]:
    found = []
    for about in shelf.glob(f"*/{_ABOUT}"):
        try:
            found.append(
                Earlier(about.parent, time=about.stat().st_mtime, **json.loads(about.read_bytes()))
            )
        except (OSError, ValueError, TypeError):
            continue  # deleted meanwhile, or cut short by a power failure
    return sorted(found, key=lambda own: -own.time)


def resume() -> None:
    """At the start of a session: the work that the address names, or else the latest."""
    _writer.submit(int).result()  # the last session's writes come first
    works = earlier()
    named = [own for own in works if own.path.name == st.query_params.get("work")]
    if works:
        go_back_to((named or works)[0])


def go_back_to(old: Earlier) -> None:
    parts: dict[str, Part] = {}
    with PROJECT.damage_named("The last work"):
        for path in old.path.glob(f"*{ENDING}"):
            with path.open("rb") as file:
                parts |= PROJECT.read(file, "The last work", None)
    work.replace_with(parts, "The last work", old.realm)
    # If another tab has it open, this one goes on in a copy of its own.
    if not runner.is_present(_open_in.get(old.path)):
        is_current = all(part.version == PROJECT.version for part in parts.values())
        st.session_state["copy"] = _Copy(old.path, work.parts() if is_current else {})
        _open_in[old.path] = runner.session_id()


def delete(old: Earlier) -> None:
    _writer.submit(shutil.rmtree, old.path, ignore_errors=True).result()


def save() -> None:
    """After each run of a page. Only the parts that changed are written, in the background."""
    if (shelf := _shelf()) is None:
        return
    copy = st.session_state.setdefault("copy", _Copy(shelf / secrets.token_hex(4)))
    _open_in[copy.path] = runner.session_id()
    parts, old = work.parts(), {} if failed() or not copy.path.exists() else copy.written
    changed = {name: own for name, own in parts.items() if not _same(own, old.get(name))}
    if changed or parts.keys() != old.keys():
        copy.path.mkdir(0o700, exist_ok=True)
        about = {"titles": work.own_data() or work.replaced_data(), "realm": cache.realm()}
        copy.written, copy.last = parts, _writer.submit(_write, copy.path, changed, {*parts}, about)


def _same(new: object, old: object) -> bool:
    if isinstance(new, Part) and isinstance(old, Part) and not new.arrays:
        return new.record == old.record
    return new is old


def mark_browser() -> None:
    """Give the browser its cookie, and the tab its work's name."""
    if copy := st.session_state.get("copy"):
        cookie = f"{_COOKIE}={st.session_state['visitor']}; max-age={_COOKIE_SECONDS}"
        script = f'<script>document.cookie = "{cookie}; path=/; SameSite=Lax"</script>'
        st.html(script, unsafe_allow_javascript=True)
        if st.query_params.get("work") != copy.path.name:
            st.query_params["work"] = copy.path.name


def _write(path: Path, changed: dict[str, object], names: set[str], about: dict) -> None:
    def file_of(name: str) -> Path:
        return path / (hashlib.sha256(name.encode()).hexdigest()[:16] + ENDING)

    unfinished = path / "unfinished"
    try:
        for name, value in changed.items():
            with unfinished.open("wb") as file:
                PROJECT.write(file, {name: value})
            unfinished.replace(file_of(name))
        for stale in set(path.glob(f"*{ENDING}")) - set(map(file_of, names)):
            stale.unlink()
        unfinished.write_text(json.dumps(about))
        unfinished.replace(path / _ABOUT)
    except Exception:
        logging.getLogger(__name__).exception("The automatic copy could not be written")
        raise
    works = _works(path.parent)
    own, examples = ([old for old in works if bool(old.titles) == kind] for kind in (True, False))
    for old in own[_KEPT_OWN:] + examples[_KEPT_EXAMPLES:]:
        shutil.rmtree(old.path, ignore_errors=True)
