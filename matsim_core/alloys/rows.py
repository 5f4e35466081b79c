"""Alloys apart from any table, and their descriptors in the form that a fitted model knows."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from matsim_core.alloys.dataset import Dataset
from matsim_core.alloys.descriptors import Descriptors, DescriptorSet, categories, describe_rows
from matsim_core.alloys.formula import format_rows


@dataclass(frozen=True)
class Alloys:
    """Both frames are indexed 0, 1, 2… Either may have no columns."""

    fractions: pd.DataFrame  # atomic
    conditions: pd.DataFrame

    def __len__(self) -> int:
        return len(self.fractions)

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        names = list(dict.fromkeys([*dataset.conditions, *filter(None, [dataset.volume])]))
        frames = dataset.fractions, dataset.others[names]
        return cls(*(frame.reset_index(drop=True) for frame in frames))

    @classmethod
    def one(cls, amounts: dict[str, float], conditions: dict[str, object]) -> Self:
        total = sum(amounts.values())
        fractions = {element: amount / total for element, amount in amounts.items()}
        return cls(pd.DataFrame(fractions, [0], dtype=float), pd.DataFrame(conditions, [0]))

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        return cls(
            pd.concat([part.fractions for part in parts], ignore_index=True).fillna(0.0),
            pd.concat([part.conditions for part in parts], ignore_index=True),
        )

    def count_compositions(self) -> int:
        """Rows that differ only in their conditions count once."""
        return len(self.fractions.round(6).drop_duplicates())

    def rows(self, rows: np.ndarray | slice) -> Self:
        frames = self.fractions, self.conditions
        return type(self)(*(frame.iloc[rows].reset_index(drop=True) for frame in frames))

    @property
    def formulas(self) -> list[str]:
        """In atomic percent."""
        return format_rows(100 * self.fractions)


@dataclass(frozen=True)
class Describer:
    """Gives new alloys the columns that the known ones had."""

    kind: DescriptorSet
    elements: tuple[str, ...]
    columns: tuple[str, ...]  # the conditions that are descriptors
    volume: str | None
    categories: dict[str, tuple[str, ...]]  # of each column of text

    @classmethod
    def of(
        cls, known: Alloys, kind: DescriptorSet, columns: tuple[str, ...], volume: str | None = None
    ) -> Self:
        texts = known.conditions.select_dtypes(exclude=["number", "bool"])
        values = {str(name): tuple(sorted(set(categories(text)))) for name, text in texts.items()}
        elements = known.fractions.columns[(known.fractions > 0).any()]
        return cls(kind, tuple(elements), columns, volume, values)

    @classmethod
    def for_dataset(cls, dataset: Dataset) -> Self:
        return cls.of(
            Alloys.of(dataset), dataset.descriptor_set, dataset.conditions, dataset.volume
        )

    def fractions(self, alloys: Alloys) -> pd.DataFrame:
        """Of the known elements."""
        return alloys.fractions.reindex(columns=list(self.elements), fill_value=0.0)

    def conditions(self, alloys: Alloys) -> pd.DataFrame:
        """Each text under its known spelling, or missing if it is new."""
        conditions = alloys.conditions.copy()
        for name, known in self.categories.items():
            texts = pd.concat([pd.Series(known, dtype=object), conditions[name].astype(object)])
            spelled = categories(texts.reset_index(drop=True)).iloc[len(known) :]
            conditions[name] = pd.Categorical(spelled.where(spelled.isin(known)), known)
        return conditions

    def describe(self, alloys: Alloys) -> Descriptors:
        """NaN where a descriptor does not exist, such as Z_R without a rare earth."""
        conditions = self.conditions(alloys)
        fractions = self.fractions(alloys) if self.kind == "fractions" else alloys.fractions
        volume = conditions[self.volume] if self.volume else None
        return describe_rows(self.kind, fractions, conditions[list(self.columns)], volume)
