"""Which rows of a grid are its header, and the names that they give the columns."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from functools import lru_cache
from itertools import chain, count

import numpy as np

from matsim_core.tables.headers import named_role, names_materials, sounds_like_a_header
from matsim_core.tables.numbers import is_balance, is_limit, is_missing, looks_numeric
from matsim_core.tables.units import as_unit, header_unit, without_unit

Rows = dict[int, list[str]]  # by their number in the file
_WEIGHED_COLUMNS = 80
_DATA_RUN = 3
# A header loses this much weight for each odd row below it, and each row of data above it.
_PASSING_OVER = 0.6
_REMARK = 0.4  # what is left of it for a short row, or for one like "Operator: X"
# Over a group of columns, these words add nothing to each one's own name.
_GENERIC = (
    r"(?i)(chemical |alloy )?(compositions?|chemistry|contents?|elements?|properties|results)?"
)


@lru_cache(4096)
def _shape(cell: str) -> str:
    """How a code or a formula starts: Aa9 for Fe98Ni2. Plain words have no shape."""
    shape = re.sub(r"\d+", "9", re.sub("[a-z]+", "a", re.sub("[A-Z]", "A", cell[:20])))
    return shape[:3] if re.match(r"\S*(9|aA)", shape) else ""


def _stands_for_a_number(cell: str) -> bool:
    is_header_too = cell.lower() in ("r", "base", "basis", "matrix")
    return looks_numeric(cell) or is_limit(cell) or (is_balance(cell) and not is_header_too)


class Sample:
    """The first rows that hold anything, each compared with what its columns mostly hold."""

    def __init__(self, rows: Rows) -> None:
        cells = np.array(list(rows.values()), object)
        self.numbers = list(rows)
        self.cells = cells = cells[:, np.flatnonzero((cells != "").any(axis=0))[:_WEIGHED_COLUMNS]]
        self.filled = cells != ""
        kinds = {cell: (_stands_for_a_number(cell), is_missing(cell)) for cell in set(cells.flat)}
        flags = np.array([[kinds[cell] for cell in row] for row in cells])
        self.is_number, missing = flags[..., 0], flags[..., 1]
        self.is_word = ~self.is_number & ~missing
        widths = self.filled.sum(axis=1)
        self.is_full = widths >= max(np.quantile(widths, 0.75) / 2, min(2, widths.max()))
        full = np.flatnonzero(self.is_full)
        typical = full[len(full) // 2 :]
        numbers, words = (kind[typical].sum(axis=0) for kind in (self.is_number, self.is_word))
        self.numeric = (numbers > 0) & (numbers >= words / 2)
        self.used = self.filled[typical].any(axis=0)
        self.resembles = (self.is_number & self.numeric) | self._like_other_words(typical)
        foreign = self.is_word & ~self.resembles
        strange = (foreign & self.numeric).sum(axis=1)
        self.is_data = self.is_full & (self.resembles.sum(axis=1) > strange)
        # "Temperature, 300" above the header has its number, but no formula before it.
        regular = self.resembles[typical].sum(axis=0) > 0.8 * len(typical)
        self.is_clean = self.is_data & (
            self.resembles.sum(axis=1) > (foreign & regular).sum(axis=1)
        )

    def _like_other_words(self, typical: np.ndarray) -> np.ndarray:
        """A word that its column holds in other rows too, or that starts as they do."""
        rows = list(map(tuple, self.cells))
        copies = Counter(rows)  # a repeated header does not vouch for itself
        alike = np.zeros(self.cells.shape, bool)
        for k in np.flatnonzero(self.used & self.is_word.any(axis=0)):
            column, words = self.cells[:, k], np.flatnonzero(self.is_word[:, k])
            texts = Counter(column)
            shapes = Counter(map(_shape, set(column[np.intersect1d(words, typical)])))
            for i in words:
                shape = _shape(column[i])
                recurs = texts[column[i]] > copies[rows[i]]
                alike[i, k] = recurs or bool(shape and shapes[shape] > int(i >= typical[0]))
        return alike

    def header(self) -> tuple[int, ...]:
        runs = (
            int(i)
            for kind in (self.is_clean, self.is_data)
            for i in np.flatnonzero(kind)
            if kind[i : i + _DATA_RUN].all()
        )
        start = next(runs, None)
        # Where no row stands out as data, all are plain words, and the header is among the first.
        end = min(int(self.is_full.argmax()) + 1, len(self.cells) - 2) if start is None else start
        weights = [self._weight(i, start) for i in range(end + 1)]
        best = int(np.argmax(weights))
        if weights[best] <= 0 and start is not None:
            return ()
        first = last = best
        while (
            last + 2 < len(self.cells)
            and last < first + 2
            and self._belong_together(last, last + 1)
        ):
            last += 1
        while first and last < first + 2 and self._belong_together(first - 1, last):
            first -= 1
        return tuple(self.numbers[first : last + 1])

    def _weight(self, i: int, start: int | None) -> float:
        """For a header: it names the columns, in a header's words, close above the data."""
        names = self.is_word[i] & ~self.resembles[i] & self.used
        familiar = [sounds_like_a_header(cell) for cell in self.cells[i, names]]
        # A title may speak of alloys too, but hardly in one word.
        typical = sum(" " not in cell and names_materials(cell) for cell in self.cells[i, names])
        share = names.sum() + sum(familiar) / 2 + typical - self.resembles[i].sum()
        share /= self.used.sum()
        below = self.cells[i + 1 : i + _DATA_RUN, names].flat
        if share <= 0 and any(familiar) and not any(map(sounds_like_a_header, below)):
            share = 0.1 * all(familiar)  # Formula, 300, 400 is like data but for its first word
        is_remark = self.cells[i, 0].endswith((":", "=")) or not self.is_full[i]
        others = self.is_full & ~self.is_data & (self.cells != self.cells[i]).any(axis=1)
        passed_over = others[i + 1 : start or 0].sum() + self.is_clean[:i].sum()
        return float(share * (_REMARK if is_remark else 1) * _PASSING_OVER**passed_over)

    def _belong_together(self, upper: int, last: int) -> bool:
        """Whether a row and those down to `last` are one header: groups, names and units."""
        above, below = self.filled[upper], self.filled[upper + 1]
        if self.is_data[upper : upper + 2].any() or (self.is_number[upper + 1] & above).any():
            return False
        lower = list(self.cells[upper + 1])
        merged_down = (self.cells[upper] == self.cells[upper + 1]) & above
        if _are_units(np.where(merged_down, "", lower)):
            return bool(self.is_full[upper] and (above | ~self.is_word[upper + 1]).mean() > 0.7)
        if self.numbers[upper + 1] > self.numbers[upper] + 1 or not above[1:].any():
            return False
        names, below = self.cells[upper + 1, below], self.filled[upper + 1 : last + 1].any(axis=0)
        spans = (~above & below & self.used & np.maximum.accumulate(above)).any()
        if (
            last > upper + 1
            and (~self.filled[upper + 1] & below & self.used).any()
            and not _are_units(self.cells[last])
        ):
            return False  # the next row already holds the groups
        only_above = (above & ~below & self.used) | merged_down
        # A saved index has no name, and a title above it does not give it one.
        corner = self.cells[upper, 0]
        only_above[0] &= named_role(corner) == "label" or not re.search("[ :]", corner)
        repeats = len(set(names)) < len(names)
        wraps = only_above.any() and above[self.used].all() and self.cells.shape[1] > 2
        return bool((spans and (only_above.any() or repeats)) or wraps)


def _are_units(cells: Sequence[str] | np.ndarray) -> bool:
    given = [cell for cell in cells if not is_missing(cell) and not cell.lower().startswith("unit")]
    known = [cell for cell in given if re.fullmatch(r"[(\[].*[)\]]", cell) or as_unit(cell)]
    return len(known) > len(given) / 2 and not any(map(names_materials, given))


def column_names(header: list[list[str]], width: int) -> list[str]:
    """One name for each column, or "". An upper row's cell stands over those to its right too."""
    rows = [[" ".join(c.split()) if "\n" in c else c for c in row] for row in header]
    units = [""] * width
    if len(rows) > 1:  # a cell that is merged downwards stands in both rows
        lowest = [cell if cell != above else "" for above, cell in zip(*rows[-2:], strict=True)]
        if _are_units(lowest):
            units, rows = lowest, rows[:-1]
    names = rows.pop() if rows else [""] * width
    for groups in reversed(rows):
        names = _under_groups(groups, names)
    for k, cell in enumerate(units):
        unit = re.sub(r"^[(\[](.*)[)\]]$", r"\1", cell)
        if not (is_missing(unit) or unit.lower().startswith("unit") or header_unit(names[k])):
            names[k] = f"{names[k]} ({unit})".lstrip()
    return names


def _under_groups(groups: list[str], names: list[str]) -> list[str]:
    joined, group = [], ""
    for above, name in zip(groups, names, strict=True):
        group = above or (group if name else "")
        if not name or name == group or not group:
            joined.append(name or group)
            group = ""
            continue
        unit = header_unit(group) or as_unit(group)
        words = "" if as_unit(group.strip("()[]")) else without_unit(group, unit) if unit else group
        generic = re.fullmatch(_GENERIC, words) and names.count(name) == 1
        name = name if generic else f"{words} {name}".lstrip()
        joined.append(f"{name} ({unit})" if unit and not header_unit(name) else name)
    return joined


def unique_name(name: str, taken: Container[str]) -> str:
    numbered = (f"{name} ({copy})" for copy in count(2))
    return next(option for option in chain([name], numbered) if option not in taken)
