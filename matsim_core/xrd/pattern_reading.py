"""How a file of patterns is read."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from matsim_core.common.errors import MatsimError
from matsim_core.common.records import added
from matsim_core.tables.reading import Reading, check_choice

AXES = {
    "2theta": "2θ",
    "theta": "θ",
    "q": "q",
    "d": "d",
    "1/d": "1/d",
    "1/d2": "1/d²",
    "sin(theta)/lambda": "sin θ / λ",
}
ANGLES = ("2theta", "theta")
ANGLE_UNITS, LENGTH_UNITS = ("deg", "rad"), ("Å", "nm")
LAYOUTS = {
    "columns": "Each pattern is a column",
    "rows": "Each pattern is a row",
    "steps": "Start, step and end, then intensities",
}
MIN_WAVELENGTH, MAX_WAVELENGTH = 0.05, 15.0  # Å
_UNIT_SPELLINGS = {"°": "deg", "degrees": "deg", "A": "Å", "angstrom": "Å"}

Columns = tuple[int | str, ...]


@dataclass(frozen=True, kw_only=True)
class PatternReading(Reading):
    """A field that is None is detected. Columns go by header, or by position from 0."""

    layout: str | None = None
    axis_column: Columns | int | str | None = None  # several, if each pattern has its own
    intensity_columns: Columns | int | str | None = None
    axis: str | None = None
    unit: str | None = None  # "deg" or "rad"; "Å" or "nm", also for q and other reciprocals
    wavelength: float | None = None  # Å
    doublet: bool | None = None  # whether a tube's Kα2 is present
    scans: tuple[int, ...] | None = None  # which of several blocks, ranges or sheets, from 0
    join_ranges: bool | None = None  # whether scans that follow on in angle are one pattern
    skip_damage: bool | None = None  # whether a file with bad or missing lines is used
    uneven_steps: bool | None = added(None)  # whether points at erratic angles are a scan

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.unit, str):
            length = self.unit.removeprefix("1/").removesuffix("^-1").removesuffix("⁻¹")
            object.__setattr__(self, "unit", _UNIT_SPELLINGS.get(length, length))
        for name in ("axis_column", "intensity_columns", "scans"):
            object.__setattr__(self, name, _as_tuple(name, getattr(self, name)))
        check_choice("layout", self.layout, *LAYOUTS)
        check_choice("axis", self.axis, *AXES)
        check_choice("unit", self.unit, *units_of(self.axis))
        for name in ("doublet", "join_ranges", "skip_damage", "uneven_steps"):
            check_choice(name, getattr(self, name), True, False)
        if self.wavelength is not None and not (
            isinstance(self.wavelength, Real) and is_wavelength(self.wavelength)
        ):
            raise MatsimError(
                f"wavelength is {self.wavelength!r}. Give it in Å, from {MIN_WAVELENGTH:g} to "
                f"{MAX_WAVELENGTH:g}."
            )


def units_of(axis: str | None) -> tuple[str, ...]:
    if axis is None:
        return *ANGLE_UNITS, *LENGTH_UNITS
    return ANGLE_UNITS if axis in ANGLES else LENGTH_UNITS


def unit_symbol(axis: str, unit: str) -> str:
    power = {"d": "", "1/d2": "⁻²"}.get(axis, "⁻¹")
    return {"deg": "°", "rad": "rad"}.get(unit, unit + power)


def axis_title(axis: str, unit: str) -> str:
    return f"{AXES[axis]} ({unit_symbol(axis, unit)})"


def is_wavelength(value: float) -> bool:
    return MIN_WAVELENGTH <= value <= MAX_WAVELENGTH


def _as_tuple(name: str, value: Any) -> Columns | None:
    if value is None:
        return None
    items = tuple(value) if isinstance(value, list | tuple | range) else (value,)
    kinds = Integral if name == "scans" else Integral | str
    if not items or not all(isinstance(item, kinds) for item in items):
        headers = "" if name == "scans" else ", or headers"
        raise MatsimError(f"{name} is {value!r}. Give one or more positions from 0{headers}.")
    return tuple(item if isinstance(item, str) else int(item) for item in items)
