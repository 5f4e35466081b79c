"""Crystal structures from CIF files, and their reflections."""

import re
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

import gemmi
import numpy as np

from matsim_core.alloys.elements import symbols
from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.records import added
from matsim_core.tables.files import decode
from matsim_core.xrd.cif_syntax import read_blocks
from matsim_core.xrd.pattern import bragg_angle
from matsim_core.xrd.sites import (
    SAME_PLACE,
    Cell,
    Site,
    tightest_contact,
    with_room,
    without_copies,
)
from matsim_core.xrd.stated_formula import compare_with_formula
from matsim_core.xrd.symmetry import TOLERANCE, find_symmetry

CONSTANTS = ("a", "b", "c", "α", "β", "γ")
_MAX_REFLECTIONS = 200_000
# Of a covalent bond's length. Few but multiple bonds are shorter.
_CROWDED = 0.85


@dataclass(frozen=True)
class Structure:
    name: str
    cell: tuple[float, ...]  # a, b, c in Å and α, β, γ in degrees
    space_group: str
    sites: tuple[Site, ...]
    note: str = added("")  # what the reader changed or doubts

    @property
    def volume(self) -> float:
        return float(gemmi.UnitCell(*self.cell).volume)

    @property
    def free_constants(self) -> dict[str, tuple[int, ...]]:
        """Each constant that the symmetry leaves free, with the entries of `cell` that equal it."""
        group = gemmi.SpaceGroup(self.space_group)
        system = group.crystal_system_str()
        if system == "cubic":
            return {"a": (0, 1, 2)}
        if group.ext == "R":
            return {"a": (0, 1, 2), "α": (3, 4, 5)}
        if system in ("tetragonal", "hexagonal", "trigonal"):
            return {"a": (0, 1), "c": (2,)}
        oblique = {"triclinic": [3, 4, 5], "orthorhombic": []}.get(system)
        if oblique is None:
            oblique = [3 + "abc".index(group.monoclinic_unique_axis())]
        return {CONSTANTS[k]: (k,) for k in (0, 1, 2, *oblique)}

    def with_constants(self, values: np.ndarray) -> "Structure":
        cell = np.array(self.cell)
        for entries, value in zip(self.free_constants.values(), values, strict=True):
            cell[list(entries)] = value
        return replace(self, cell=tuple(cell.tolist()))

    @property
    def constants(self) -> np.ndarray:
        return np.array([self.cell[entries[0]] for entries in self.free_constants.values()])

    def amounts(self) -> dict[str, float]:
        """Atoms of each element in the unit cell."""
        total: dict[str, float] = {}
        crystal = _to_gemmi(self)
        operations = len(crystal.cell.images) + 1
        for site in crystal.sites:
            total[site.element.name] = total.get(site.element.name, 0.0) + operations * site.occ
        return {element: round(amount, 4) for element, amount in total.items()}


def read_cif(content: bytes, name: str, *, keep_p1: bool = False) -> Structure:
    """The first structure in the file. One in P 1 gets its true symmetry, unless `keep_p1`."""
    if not (text := decode(content)[0]):
        fault = "is not a text file" if text is None else "is empty"
        raise MatsimError(f"{quoted(name)} {fault}. Export the CIF again.")
    try:
        for block in read_blocks(text, name):
            crystal = gemmi.make_small_structure_from_block(block)
            # gemmi puts atoms without fractional coordinates at the origin.
            placed = block.find("_atom_site_fract_", ["x", "y", "z"])
            occupied = any(atom.occ for atom in crystal.sites)
            if placed and occupied and crystal.cell.is_crystal() and crystal.cell.volume > 1:
                structure = _structure(block, crystal, name)
                return structure if keep_p1 else with_true_symmetry(structure)
    except MatsimError:
        raise
    except (RuntimeError, ValueError) as error:
        raise MatsimError(
            f"{quoted(name)} is not a valid CIF ({error}). Export it again."
        ) from None
    raise MatsimError(
        f"{quoted(name)} has no unit cell with atoms at fractional coordinates. "
        "Use a CIF of a structure."
    )


def _structure(block: gemmi.cif.Block, crystal: gemmi.SmallStructure, name: str) -> Structure:
    group, atoms = crystal.spacegroup, list(crystal.sites)
    if group is not None:
        _check_setting(crystal, group, name)
    elif [gemmi.Op(text) for text in crystal.symops]:  # gemmi would pass over a misspelt one
        group, atoms = gemmi.SpaceGroup("P 1"), list(crystal.get_all_unit_cell_sites())
    else:
        raise MatsimError(f"{quoted(name)} gives no known space group. Add its name, or use P 1.")
    # gemmi reads neither the mark of a dummy atom, nor anisotropic displacements given as B.
    flags = block.find("_atom_site_", ["label", "calc_flag"])
    dummies = {row.str(0) for row in flags if row.str(1) == "dum"}
    from_b = {
        row.str(0): sum(gemmi.cif.as_number(row[k]) for k in (1, 2, 3)) / (8 * np.pi**2)
        for row in block.find("_atom_site_aniso_", ["label", "B_11", "B_22", "B_33"])
    }
    sites = []
    for atom in (atom for atom in atoms if atom.label not in dummies):
        element = "H" if atom.element.name == "D" else atom.element.name
        if re.match("(?i)O[HW]|Wat", atom.type_symbol):  # hydroxyl and water, in minerals
            element = "O"
        position = tuple(atom.fract.tolist())
        if element not in symbols() or not np.isfinite([*position, atom.occ]).all() or atom.occ < 0:
            raise MatsimError(
                f"In {quoted(name)}, the atom {quoted(atom.label)} is unclear. Mend it."
            )
        trace = from_b.get(atom.label, atom.aniso.u11 + atom.aniso.u22 + atom.aniso.u33)
        u_iso = float(np.nan_to_num(atom.u_iso or trace / 3))
        sites.append(Site(element, position, atom.occ, u_iso))
    cell = tuple(crystal.cell.parameters)
    distinct = without_copies(cell, group, sites)
    if len(distinct) < len(sites):
        _check_copies(cell, group, sites, distinct, name)
    stem = re.sub(r"(?i)\.cif$", "", PurePosixPath(name).name)
    kept = [with_room(cell, group, site) for site in distinct]
    structure = Structure(stem, cell, group.xhm(), tuple(kept))
    formula = gemmi.cif.as_string(block.find_value("_chemical_formula_sum") or "?").strip()
    notes = [
        f"Symmetry splits a site of {site.element} into overlapping places, so its occupancy is "
        f"taken as {site.occupancy:.3g}."
        for site, given in zip(kept, distinct, strict=True)
        if site.occupancy < 0.98 * given.occupancy
    ]
    notes.append(compare_with_formula(structure.amounts(), formula, name))
    return replace(structure, note=" ".join(dict.fromkeys(notes)).strip())


def with_true_symmetry(structure: Structure) -> Structure:
    """In P 1, a fit would have six free constants, and every line would be split."""
    if structure.space_group != "P 1":
        return structure
    if (found := find_symmetry(structure.cell, list(structure.sites))) is None:
        return structure
    cell, group, sites = found
    note = (
        f"The file gives P 1, but its atoms have the symmetry {group.xhm()} within {TOLERANCE} Å. "
        "That group is used, with its conventional cell."
    )
    return Structure(
        structure.name, cell, group.xhm(), tuple(sites), f"{note} {structure.note}".strip()
    )


def _check_copies(
    cell: Cell, group: gemmi.SpaceGroup, sites: list[Site], distinct: list[Site], name: str
) -> None:
    """A list with symmetry copies may be the whole cell. A wrong group then crowds more into it."""
    as_listed = tightest_contact(cell, gemmi.SpaceGroup("P 1"), sites)
    if tightest_contact(cell, group, distinct) < _CROWDED < as_listed:
        raise MatsimError(
            f"{quoted(name)} lists its atoms with their symmetry copies, but {group.xhm()} adds "
            "others that lie too close to them. If the list is the whole cell, give the space "
            "group as P 1, without symmetry operations."
        )


def _check_setting(crystal: gemmi.SmallStructure, group: gemmi.SpaceGroup, name: str) -> None:
    """Where a name leaves the origin or the axes open, gemmi takes its default without a word."""
    stated = crystal.symops or crystal.spacegroup_hall or ":" in crystal.spacegroup_hm
    if group.ext in ("1", "2") and not stated:
        raise MatsimError(
            f"{quoted(name)} does not say which of the two origins of {group.hm} it uses. Add the "
            "symmetry operations, or end the name with :1, or with :2 for an origin on a centre "
            "of symmetry."
        )
    if not crystal.cell.is_compatible_with_spacegroup(group, 0.01 * crystal.cell.volume ** (2 / 3)):
        raise MatsimError(
            f"In {quoted(name)}, the cell does not have the symmetry of {group.xhm()}. "
            "Check the cell, or give the space group's full name."
        )


def _to_gemmi(structure: Structure) -> gemmi.SmallStructure:
    """Each site's occupancy is shared among the symmetry operations that leave it in place."""
    crystal = gemmi.SmallStructure()
    crystal.cell = gemmi.UnitCell(*structure.cell)
    crystal.spacegroup_hm = structure.space_group
    crystal.determine_and_set_spacegroup("1")
    for site in structure.sites:
        atom = gemmi.SmallStructure.Site()
        atom.element, atom.fract = gemmi.Element(site.element), gemmi.Fractional(*site.position)
        repeats = 1 + crystal.cell.is_special_position(atom.fract, SAME_PLACE)
        atom.occ, atom.u_iso = site.occupancy / repeats, site.u_iso
        crystal.add_site(atom)
    return crystal


def spacings(cell: tuple[float, ...], hkl: np.ndarray) -> np.ndarray:
    return np.asarray(gemmi.UnitCell(*cell).calculate_d_array(hkl), float)


@dataclass(frozen=True)
class Reflections:
    hkl: np.ndarray
    two_theta: np.ndarray
    intensity: np.ndarray  # the strongest is 100


def reflections(
    structure: Structure, wavelength: float, highest: float, thermal: bool = False
) -> Reflections:
    """Powder lines up to 2θ = `highest`: multiplicity × |F|² × Lorentz–polarisation factor.

    Atoms are at rest, unless `thermal` applies the sites' displacements.
    """
    if not thermal:
        structure = replace(structure, sites=tuple(replace(s, u_iso=0.0) for s in structure.sites))
    crystal, group = _to_gemmi(structure), gemmi.SpaceGroup(structure.space_group)
    if missing := [atom.element.name for atom in crystal.sites if atom.element.it92 is None]:
        raise MatsimError(f"{missing[0]} has no tabulated scattering factor. Use another element.")
    operations = group.operations()
    shortest = wavelength / (2 * np.sin(np.radians(min(highest, 175) / 2)))
    if 2.1 * structure.volume / shortest**3 / len(operations) > _MAX_REFLECTIONS:
        raise MatsimError(f"{quoted(structure.name)} has too many lines. Use a smaller 2θ range.")
    hkl = gemmi.make_miller_array(crystal.cell, group, shortest)
    if not len(hkl):
        raise MatsimError(f"{quoted(structure.name)} has no line below {highest:g}°. Go higher.")
    calculator = gemmi.StructureFactorCalculatorX(crystal.cell)
    factors = np.abs(
        [calculator.calculate_sf_from_small_structure(crystal, h) for h in hkl.tolist()]
    )
    friedel = np.where(operations.centric_flag_array(hkl), 1, 2)
    equivalents = (
        friedel * len(operations.sym_ops) / operations.epsilon_factor_without_centering_array(hkl)
    )
    angles = bragg_angle(spacings(structure.cell, hkl), wavelength)
    theta = np.radians(angles / 2)
    polarisation = (1 + np.cos(2 * theta) ** 2) / (np.sin(theta) ** 2 * np.cos(theta))
    intensity = equivalents * factors**2 * polarisation
    order = np.argsort(angles)
    order = order[intensity[order] > 1e-7 * intensity.max()]
    return Reflections(hkl[order], angles[order], 100 * intensity[order] / intensity.max())
