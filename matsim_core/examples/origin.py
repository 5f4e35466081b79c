"""The label or credit that goes wherever some data shows."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Origin:
    text: str = ""
    simulated: bool = False


SIMULATED = Origin("Simulated data, not real materials.", simulated=True)


def credit(to: str) -> Origin:
    return Origin(f"Data: {to}.")
