"""What the brackets in a formula mean: a multiple, or a share of all atoms."""

from typing import NamedTuple

Amounts = dict[str, float]
_ANIONS = frozenset({"H", "N", "O", "F", "S", "Cl", "Se", "Br", "Te", "I"})


class Item(NamedTuple):
    """An element or a bracket, and the number after it."""

    amounts: Amounts
    number: float | None

    @property
    def size(self) -> float:
        return sum(self.amounts.values())

    @property
    def is_metal(self) -> bool:
        return not _ANIONS & self.amounts.keys()


def summed(items: list[Item], brackets: str | None, *, bare: bool) -> Amounts | None:
    """Brackets multiply, except in percentages: (CoCrNi)94Al6 has 6 at.% Al.

    `bare` says that the items stand in a bracket with no number after it. Gives None if
    there are two readings, and `brackets` does not choose.
    """
    counts = [1.0 if item.number is None else item.number for item in items]
    total: Amounts = {}
    if all(len(item.amounts) == 1 for item in items):  # no bracket, as in most formulas
        for item, count in zip(items, counts, strict=True):
            add(total, item.amounts, count)
        return total
    rest = _rest(items)
    whole = sum(counts)
    shares = len(items) > 1 and (abs(whole - 100) < 0.5 or abs(whole - 1) < 1e-3)
    sizes = [item.size for item in items if len(item.amounts) > 1] + ([1.0] if bare else [])
    unequal = max(sizes, default=0) > 1.01 * min(sizes, default=0)
    # In Sm(CoFeCu)7 the metals share seven places.
    on_one_site = len(items) > 1 and not shares and any(_shares_a_site(item) for item in items)
    if (
        rest
        or on_one_site
        or (shares and whole < 2 and unequal and all(item.is_metal for item in items))
    ):
        if brackets is None:
            return None
        if shares := brackets == "share":
            counts = [(rest or 1.0) if item.number is None else item.number for item in items]
    for item, count in zip(items, counts, strict=True):
        in_percent = len(item.amounts) > 1 and abs(item.size - 100) < 0.5 and len(items) > 1
        is_share = (in_percent and not rest) or (shares and item.is_metal and item.size)
        add(total, item.amounts, count / item.size if is_share else count)
    return total


def _shares_a_site(item: Item) -> bool:
    is_list = len(item.amounts) > 1 and set(item.amounts.values()) == {1.0}
    return is_list and item.is_metal and 4 <= (item.number or 0) < 30


def _rest(items: list[Item]) -> float | None:
    """What a bracket without a number would make up: 0.9 in Cu0.1(FeCoNi), 90 in Cu10(FeCoNi)."""
    bare = [item for item in items if item.number is None]
    if len(bare) != 1 or len(bare[0].amounts) < 2 or not all(item.is_metal for item in items):
        return None
    given = sum(item.number or 0 for item in items)
    if 0 < given < 0.999 and min(abs(bare[0].size - 1), abs(bare[0].size + given - 1)) > 0.01:
        return 1 - given
    is_base = len(bare[0].amounts) > 2 and bare[0].size >= len(bare[0].amounts)
    return 100 - given if is_base and 2 <= given < 100 else None


def add(total: Amounts, amounts: Amounts, times: float) -> None:
    for symbol, amount in amounts.items():
        total[symbol] = total.get(symbol, 0.0) + amount * times
