"""The space group of a structure that lists every atom in P 1, as calculated ones do."""

import warnings
from dataclasses import replace

import gemmi
import numpy as np
import spglib

from matsim_core.xrd.sites import SAME_PLACE, Cell, Site, place_finder, without_copies

# In Å: above the rounding of a file and the noise of a relaxation, and below real distortions.
TOLERANCE = 0.01
_LAST_TRICLINIC = 2


def find_symmetry(
    cell: Cell, sites: list[Site]
) -> tuple[Cell, gemmi.SpaceGroup, list[Site]] | None:
    """The conventional cell, its group and its distinct sites; None if it is triclinic."""
    finder = place_finder(cell, sites)
    # spglib wants one atom in each place, so elements that share a place become one kind of atom.
    sharing = sorted({tuple(sorted(n)) for n in finder.query_ball_point(finder.data, SAME_PLACE)})
    places = [[sites[number] for number in numbers] for numbers in sharing]
    mixes = [tuple(sorted((s.element, round(s.occupancy, 3)) for s in place)) for place in places]
    kinds = {mix: number for number, mix in enumerate(dict.fromkeys(mixes))}
    axes = np.array(gemmi.UnitCell(*cell).orth.mat.tolist()).T.tolist()
    atoms = axes, [place[0].position for place in places], [kinds[mix] for mix in mixes]
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        try:  # on a failure, spglib gives None today, and announces that it will raise
            found = spglib.get_symmetry_dataset(atoms, symprec=TOLERANCE)
        except spglib.SpglibError:
            return None
    if found is None or found.number <= _LAST_TRICLINIC:
        return None
    group = gemmi.find_spacegroup_by_ops(gemmi.symops_from_hall(found.hall))
    if group is None:
        return None
    original = dict(zip(found.mapping_to_primitive.tolist(), places, strict=True))
    moved = [
        replace(site, position=tuple((position.round(6) % 1).tolist()))
        for atom, position in zip(found.std_mapping_to_primitive, found.std_positions, strict=True)
        for site in original[atom]
    ]
    moved.sort(key=lambda site: (sum(site.position), site.position))
    conventional = _constants(found.std_lattice)
    return conventional, group, without_copies(conventional, group, moved)


def _constants(axes: np.ndarray) -> Cell:
    lengths = np.linalg.norm(axes, axis=1)
    a, b, c = axes / lengths[:, None]
    angles = np.degrees(np.arccos([b @ c, a @ c, a @ b]))
    return tuple(np.r_[lengths, angles].round(6).tolist())
