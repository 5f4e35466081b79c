"""The atoms of a unit cell, and what symmetry makes of them."""

from dataclasses import dataclass, replace

import gemmi
import numpy as np
from scipy.spatial import KDTree

# Images of a site that lie closer, in Å, are one atom. gemmi's own 0.4 Å would merge split sites.
SAME_PLACE = 0.1
# No two atoms are this close, in Å, so such places can only be taken in turn.
_SPLIT = 0.5

Cell = tuple[float, ...]  # a, b, c in Å and α, β, γ in degrees


@dataclass(frozen=True)
class Site:
    element: str
    position: tuple[float, ...]
    occupancy: float = 1.0
    u_iso: float = 0.0  # Å²


def images(position: tuple[float, ...], group: gemmi.SpaceGroup) -> np.ndarray:
    """operation × fractional coordinate."""
    return np.array([operation.apply_to_xyz(list(position)) for operation in group.operations()])


def place_finder(cell: Cell, sites: list[Site]) -> KDTree:
    """Searches fractional coordinates times the cell's edges, which is exact enough nearby."""
    edges = np.array(cell[:3])
    # The second remainder turns what rounds up to a whole edge into 0.
    return KDTree(np.array([site.position for site in sites]) % 1 * edges % edges, boxsize=edges)


def without_copies(cell: Cell, group: gemmi.SpaceGroup, sites: list[Site]) -> list[Site]:
    """Some files list a site's symmetry copies too, and each would count as a whole site."""
    finder, copies = place_finder(cell, sites), set[int]()
    for number, site in enumerate(sites):
        if number in copies:
            continue
        near = finder.query_ball_point(images(site.position, group) * cell[:3], SAME_PLACE)
        copies.update(k for k in set().union(*near) if k > number and _repeats(sites[k], site))
    return [site for number, site in enumerate(sites) if number not in copies]


def _repeats(later: Site, site: Site) -> bool:
    """Two lines at one position may share it, as Fe²⁺ and Fe³⁺ do, if there is room for both."""
    shared = np.allclose(later.position, site.position, atol=1e-3) and site.occupancy <= 0.5
    return (later.element, later.occupancy) == (site.element, site.occupancy) and not shared


def with_room(cell: Cell, group: gemmi.SpaceGroup, site: Site) -> Site:
    """A site that symmetry splits into overlapping places holds at most one atom in all."""
    apart = _distances(cell, images(site.position, group) - site.position)
    room = float((apart < SAME_PLACE).sum() / (apart < _SPLIT).sum())
    return replace(site, occupancy=min(site.occupancy, room)) if room < 1 else site


def tightest_contact(cell: Cell, group: gemmi.SpaceGroup, sites: list[Site]) -> float:
    """The least distance between two full sites of one element, over its covalent bond length."""
    least = np.inf
    for element in {site.element for site in sites}:
        full = [site for site in sites if site.element == element and site.occupancy > 0.99]
        places = np.array([images(site.position, group) for site in full])
        bond = 2 * gemmi.Element(element).covalent_r
        for number, site in enumerate(full):
            apart = _distances(cell, places[number + 1 :] - site.position)
            least = min(least, apart[apart >= SAME_PLACE].min(initial=np.inf) / bond)
    return float(least)


def _distances(cell: Cell, offsets: np.ndarray) -> np.ndarray:
    """In Å, to the copy in the nearest cell."""
    axes = np.array(gemmi.UnitCell(*cell).orth.mat.tolist())
    return np.asarray(np.linalg.norm((offsets - offsets.round()) @ axes.T, axis=-1))
