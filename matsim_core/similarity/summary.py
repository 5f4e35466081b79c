"""The groups in words and tables."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from matsim_core.alloys.dataset import Dataset
from matsim_core.alloys.elements import element_table
from matsim_core.common.words import counted, listed, number, percent, quantity, span
from matsim_core.similarity.evidence import Rule, combine_evidence, likelihood
from matsim_core.similarity.groups import Grouping, label_name
from matsim_core.similarity.sources import Sources
from matsim_core.tables.frame import side_by_side

# Elements mark a group if they are this much more, or less, common in it than outside.
_MIN_CONTRAST = 0.3
# A band of ±3σ̄ this wide, next to the target's spread, takes in most values whatever their cause.
_LOOSE = 0.35


def noun(dataset: Dataset) -> str:
    return "alloy" if dataset.has_composition else "row"


def headline(dataset: Dataset, grouping: Grouping) -> str:
    count, rows = len(grouping.groups), counted(len(dataset.y), noun(dataset))
    share = percent(float((grouping.labels >= 0).mean()))
    if count == 0:
        text = f"No group stands out among the {rows}"
    elif count == 1:
        text = f"No distinct groups: one rule for {dataset.target} holds for {share} of the {rows}"
    else:
        text = f"{count} different rules for {dataset.target} hold for {share} of the {rows}"
    if outliers := len(grouping.outliers):
        text += f"; {outliers:,} {'is' if outliers == 1 else 'are'} unlike all others"
    if count and grouping.width.max() > _LOOSE * dataset.y[grouping.labels >= 0].std():
        width = quantity(grouping.width.max(), dataset.unit, 2)
        text += f". The fit is loose (±{width}), so more rules could hide in it"
    return text + "."


def contrast_sentence(
    values: np.ndarray, mass: str, grouping: Grouping, rows: np.ndarray, columns: np.ndarray
) -> str:
    """How one mass between `rows` and `columns` differs inside and outside the groups."""
    same = (grouping.labels[rows, None] == grouping.labels[columns]) & (
        grouping.labels[columns] >= 0
    )
    pairs = rows[:, None] != columns
    means = [
        f"{values[chosen].mean():.2f} {where}"
        for chosen, where in ((same & pairs, "inside a group"), (~same & pairs, "elsewhere"))
        if chosen.any()
    ]
    return f"Each cell is a pair. The {mass} mass averages {listed(means) or 'nothing'}."


def members(grouping: Grouping, label: int) -> np.ndarray:
    """Flags for a group's rows, those that it shares included, or for outliers or the rest."""
    return grouping.member[:, label] if label >= 0 else grouping.labels == label


def describe_group(dataset: Dataset, inside: np.ndarray) -> str:
    """Such as "94% contain Fe or Co; Tc 310–1,150 K". The range holds the middle 90%."""
    y = dataset.y[inside]
    low, high = np.quantile(y, [0.05, 0.95], method="nearest") if len(y) > 20 else (min(y), max(y))
    parts = [
        listed([dataset.names[row] for row in np.flatnonzero(inside)]) if len(y) <= 4 else "",
        _marking_elements(dataset.fractions > 0, inside),
        f"{dataset.target} {span(low, high, dataset.unit)}",
        _trend(dataset, inside),
    ]
    return "; ".join(filter(None, parts))


def _marking_elements(present: pd.DataFrame, inside: np.ndarray) -> str:
    if inside.mean() > 0.9 or inside.sum() < 8:
        return ""
    options = []
    for sign, verb in ((1, "contain"), (-1, "have no")):
        chosen: list[str] = []
        covered, contrast = np.zeros(len(inside), bool), 0.0
        while len(chosen) < min(3, present.shape[1]):
            wider = present.to_numpy() | covered[:, None]
            contrasts = sign * (wider[inside].mean(axis=0) - wider[~inside].mean(axis=0))
            if contrasts.max() < contrast + 0.1:
                break
            best = int(contrasts.argmax())
            chosen.append(str(present.columns[best]))
            covered, contrast = wider[:, best], contrasts[best]
        share = float((covered if sign > 0 else ~covered)[inside].mean())
        text = f"{percent(share)} {verb} {listed(chosen, 'or')}"
        options.append((contrast if share > 0.5 else 0.0, text))
    contrast, text = max(options)
    return text if contrast >= _MIN_CONTRAST else ""


def plot_variables(dataset: Dataset) -> pd.DataFrame:
    """What the target can be plotted against: element shares, descriptors and other columns."""
    shares = (100 * dataset.fractions).add_suffix(" (at.%)")
    others = dataset.others.select_dtypes("number")
    frame = side_by_side(shares, dataset.descriptors.frame, others)
    return frame.loc[:, frame.nunique() > 1]


def _correlations(frame: pd.DataFrame, y: np.ndarray) -> pd.Series:
    """Pearson's r of each column with y; 0 where either is constant or has gaps."""
    X = frame.to_numpy(float)
    varied = (np.ptp(X, axis=0) > 0) & (np.ptp(y) > 0)
    X, y = np.where(varied, X - X.mean(axis=0), 0), y - y.mean()
    scale = np.where(varied, np.linalg.norm(X, axis=0) * np.linalg.norm(y), np.inf)
    return pd.Series(y @ X / scale, frame.columns)


def telling_variable(dataset: Dataset, grouping: Grouping) -> str:
    """The descriptor that follows the first group's target best; one of many values if possible."""
    inside = members(grouping, grouping.categories[0])
    frame = plot_variables(dataset).drop(columns=list(dataset.others), errors="ignore")
    frame = frame if frame.shape[1] else plot_variables(dataset)
    strength = _correlations(frame[inside], dataset.y[inside]).abs()
    return str((strength + (frame.nunique() > 5)).idxmax())


def group_correlations(x: pd.Series, y: pd.Series, grouping: Grouping) -> dict[int, float]:
    """Pearson's r in each group where both vary."""
    both = pd.concat([x, y], axis=1, ignore_index=True)
    groups = (both.iloc[rows].dropna() for rows in grouping.groups)
    return {k: float(g[0].corr(g[1])) for k, g in enumerate(groups) if (g.nunique() > 2).all()}


def _trend(dataset: Dataset, inside: np.ndarray) -> str:
    if inside.sum() < 20:
        return ""
    frame = dataset.descriptors.frame
    if dataset.descriptor_set in ("compositional", "fractions"):  # elements are easier to read
        frame = side_by_side(dataset.fractions, dataset.condition_descriptors)
    r = _correlations(frame[inside], dataset.y[inside])
    name = str(r.abs().idxmax())
    if abs(r[name]) < 0.6:
        return ""
    verb = "rises" if r[name] > 0 else "falls"
    return f"it {verb} with {name} (r = {number(r[name], 2)})"


def group_table(dataset: Dataset, grouping: Grouping) -> pd.DataFrame:
    """One row for each alloy, indexed by its id."""
    also = grouping.member & (np.arange(grouping.member.shape[1]) != grouping.labels[:, None])
    columns = {
        "Name": dataset.names,
        "Group": [label_name(label).removesuffix("s") for label in grouping.labels],
        "Also in": [", ".join(map(label_name, np.flatnonzero(row).tolist())) for row in also],
        **{f"Similarity to {label_name(k)}": s for k, s in enumerate(grouping.similarity.T)},
    }
    table = pd.DataFrame(columns | {"Row in the file": dataset.source_rows}, index=dataset.ids)
    target = pd.Series(dataset.y, dataset.ids, name=dataset.label)
    return side_by_side(table["Name"], target, table, dataset.others[list(dataset.conditions)])


def element_shares(dataset: Dataset, grouping: Grouping) -> pd.DataFrame:
    """Share of each group's alloys that contain each element (Fig. 7): element × label."""
    present = _present(dataset)
    return pd.DataFrame({k: present[members(grouping, k)].mean() for k in grouping.categories})


def pair_counts(dataset: Dataset, grouping: Grouping, elements: list[str]) -> np.ndarray:
    """How many alloys hold both of two elements (Fig. 8): category × element × element."""
    present = _present(dataset)[elements].to_numpy(int)
    own = (present[grouping.labels == label] for label in grouping.categories)
    return np.array([flags.T @ flags for flags in own])


def common_elements(dataset: Dataset, count: int) -> list[str]:
    """The most common elements, by atomic number."""
    present = _present(dataset)
    return [name for name in present if name in present.sum().nlargest(count).index]


def _present(dataset: Dataset) -> pd.DataFrame:
    return (dataset.fractions > 0).filter(items=element_table().index)


@dataclass(frozen=True)
class PairEvidence:
    """What the sources say of two rows."""

    similar: float
    dissimilar: float
    draws: int  # draws that held both rows out
    likelihoods: np.ndarray  # source × 2: p of each row, for the sources of those draws

    @property
    def votes(self) -> tuple[int, int, int]:
        """How many sources explain both rows, only one, and neither (p ≥ ½ explains)."""
        neither, one, both = np.bincount((self.likelihoods >= 0.5).sum(axis=1), minlength=3)
        return int(both), int(one), int(neither)


def pair_evidence(sources: Sources, rule: Rule, first: int, second: int) -> PairEvidence:
    rows = np.array([first, second])
    masses = combine_evidence(sources, rule, rows)
    judged = sources.held_out[:, first] & sources.held_out[:, second]
    return PairEvidence(
        float(masses.similar[0, 1]),
        float(masses.dissimilar[0, 1]),
        int(judged.sum()),
        likelihood(sources, rule.alpha, rows)[judged[sources.draw]],
    )
