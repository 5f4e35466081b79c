"""Forecasts in sentences and tables."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from matsim_core.alloys.dataset import Dataset
from matsim_core.alloys.rows import Alloys
from matsim_core.common.digits import error_digits
from matsim_core.common.forecast import Forecast
from matsim_core.common.words import between, listed, number, percent, precise, with_unit
from matsim_core.similarity.experts.predictor import Predictor
from matsim_core.similarity.groups import UNASSIGNED, label_name
from matsim_core.tables.frame import side_by_side
from matsim_core.whatif.screening import Goal, Screen, Suggestion

# A second mechanism with this probability is worth its own outcome.
COMPETING = 0.1


@dataclass(frozen=True)
class Target:
    """How to show the target. A logarithm is modelled, but its plain value is what users read."""

    name: str
    unit: str | None
    logarithm: bool = False

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        if dataset.logarithm_of is None:
            return cls(dataset.target, dataset.unit)
        name, *unit = dataset.logarithm_of
        return cls(name, unit[0] if unit else None, True)

    @property
    def label(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    def shown(self, y: np.ndarray | float) -> np.ndarray:
        return 10.0 ** np.clip(y, -300, 300) if self.logarithm else np.asarray(y)

    def modelled(self, value: float) -> float:
        return float(np.log10(value)) if self.logarithm else value

    def text(self, y: np.ndarray | float, margin: np.ndarray | float) -> str:
        """With the digits that its margin of error calls for. Both are as modelled."""
        return with_unit(self._number(y, margin), self.unit)

    def range_text(self, low: np.ndarray, high: np.ndarray) -> str:
        ends, margin = np.r_[low, high], (high - low) / 2
        if not self.logarithm and ends.any():  # 0–525, not 0.214–525
            size = np.abs(ends).max()
            digits = max(error_digits(size, margin.item()), 3)
            ends = ends.round(digits - 1 - int(np.floor(np.log10(size))))
        return between(self._number(ends[0], margin), self._number(ends[1], margin), self.unit)

    def _number(self, y: np.ndarray | float, margin: np.ndarray | float) -> str:
        value = self.shown(y).item()
        return precise(value, abs(self.shown(y + margin).item() - value))


@dataclass(frozen=True)
class Model:
    """A predictor, with the words for its target and its known rows."""

    predictor: Predictor
    target: Target
    names: pd.Series  # indexed by row id


def nearest_table(model: Model, alloy: Alloys, count: int = 5) -> pd.DataFrame:
    """Indexed by row id."""
    predictor = model.predictor
    rows, known = predictor.coverage.nearest(alloy, count), predictor.training
    table = pd.DataFrame(
        {
            "Name": model.names.to_numpy()[rows],
            model.target.label: model.target.shown(known.y[rows]),
        }
    )
    near = known.alloys.rows(rows)
    if known.describer.elements:
        apart = near.fractions.sub(alloy.rows(0 * rows).fractions, fill_value=0.0)
        table["Differs by (at.%)"] = (50 * apart.abs().sum(axis=1)).round(1)
    if len(predictor.experts) > 1:
        table["Mechanism"] = [mechanism_name(predictor, k) for k in predictor.expert_of[rows]]
    return side_by_side(table, near.conditions).set_axis(model.names.index[rows])


def mechanism_name(predictor: Predictor, expert: int) -> str:
    label = predictor.mechanisms[expert] if expert >= 0 else UNASSIGNED
    if predictor.gate is None:
        return f"Region {label + 1}"
    return "No group" if label == UNASSIGNED else label_name(label)


def competitors(forecast: Forecast) -> list[int]:
    """One alloy's likeliest expert, and each other one with a fair chance."""
    order = np.argsort(-forecast.weights[0], kind="stable").tolist()
    return [order[0], *(k for k in order[1:] if forecast.weights[0, k] >= COMPETING)]


def mechanism_text(predictor: Predictor, forecast: Forecast, target: Target) -> str:
    if len(predictor.experts) == 1:
        return "The known rows show no second mechanism, so one expert predicts them all."
    first, *others = competitors(forecast)
    if others:
        return (
            "The descriptors do not settle which mechanism is at work. Expect one of these "
            "outcomes, not their average."
        )
    y = predictor.training.y[predictor.expert_of == first]
    return (
        f"Likely mechanism: {mechanism_name(predictor, first)} "
        f"({percent(min(forecast.weights[0, first], 0.999))}), whose {len(y):,} known rows span "
        f"{target.range_text(y.min(), y.max())}."
    )


def alloy_text(alloy: Alloys) -> str:
    values = {name: column.iloc[0] for name, column in alloy.conditions.items()}
    conditions = [
        f"{name} = {value:.12g}" if isinstance(value, float) else f"{name} = {value}"
        for name, value in values.items()
    ]
    return ", ".join(filter(None, [*alloy.formulas, *conditions]))


def value_text(target: Target, forecast: Forecast) -> str:
    """Of one alloy."""
    return target.text(forecast.value, forecast.margin)


def prediction_text(model: Model, alloy: Alloys, forecast: Forecast) -> str:
    predictor, target, experts = model.predictor, model.target, competitors(forecast)
    outcomes = [
        f"{value_text(target, forecast.only(k))} if {mechanism_name(predictor, k)} "
        f"({percent(forecast.weights[0, k])})"
        for k in experts
    ]
    value = listed(outcomes, "or") if len(experts) > 1 else value_text(target, forecast)
    text = f"For {alloy_text(alloy)}, the predicted {target.name} is {value}, with a 90% "
    return text + f"interval of {target.range_text(*forecast.interval())}."


def rival_text(values: dict[str, float], forecast: Forecast, target: Target) -> str:
    low, high = forecast.interval()
    against = [name for name, v in values.items() if v < low[0] or v > high[0]]
    parts = [
        f"{name}: {'undefined here' if np.isnan(value) else target.text(value, forecast.margin)}."
        for name, value in values.items()
    ]
    if against:
        verb = "lies" if len(against) == 1 else "lie"
        names = listed([name[0].lower() + name[1:] for name in against])
        parts.append(f"The models disagree: {names} {verb} outside the 90% interval.")
    return " ".join(parts)


def screen_table(
    predictor: Predictor,
    screened: Screen,
    target: Target,
    rows: np.ndarray,
    names: tuple[str, ...] = (),
) -> pd.DataFrame:
    alloys, forecast = screened.alloys.rows(rows), screened.forecast
    table = pd.DataFrame(
        {
            f"Predicted {target.label}": target.shown(forecast.value[rows]),
            "90% from": target.shown(screened.low[rows]),
            "90% to": target.shown(screened.high[rows]),
        }
    )
    if len(predictor.experts) > 1:
        mechanisms = np.array([mechanism_name(predictor, k) for k in range(len(predictor.experts))])
        table["Mechanism"] = mechanisms[forecast.weights[rows].argmax(axis=1)]
        table["Its probability"] = forecast.weights[rows].max(axis=1)
    table["Outside the data"] = screened.outside[rows]
    table["Already known"] = screened.known[rows]
    labels = pd.DataFrame(index=table.index)
    if names:
        labels["Name"] = [names[row] for row in rows]
    elif alloys.fractions.shape[1]:
        labels["Alloy (at.%)"] = alloys.formulas
    return side_by_side(labels, table, alloys.conditions)


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """A `screen_table` whose predictions have only the digits that their intervals bear."""
    start = list(table.columns).index("90% from") - 1
    table, rows = table.copy(), table.iloc[:, start : start + 3].to_numpy(float)
    table.iloc[:, start : start + 3] = [
        [float(f"{x:.{max(error_digits(x, (row[2] - row[1]) / 2), 3)}g}") for x in row]
        for row in rows
    ]
    return table


def reason(own: Suggestion, screened: Screen, goal: Goal) -> str:
    wanted = {"high": "highest", "low": "lowest", "wanted": "closest"}[goal.kind]
    text = f"Number {own.rank:,} by prediction"
    if own.rank == 1:
        text = f"The {wanted} prediction of the untried"
    elif own.rank > 10:
        text += ", but uncertain or different enough to surprise"
    chance = percent(float(np.clip(own.chance, 1e-3, 0.999)))
    text += f"; its chance to rival the best known is {chance}."
    if np.isfinite(own.apart) and screened.alloys.fractions.shape[1]:
        text += f" At least {number(100 * own.apart, 2)} at.% from those above."
    if (screened.forecast.weights[own.row] >= COMPETING).sum() > 1:
        text += " Its mechanism is in doubt."
    return text + " Outside the data." * bool(screened.outside[own.row])
