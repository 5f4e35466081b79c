"""The error that input can cause."""


class MatsimError(ValueError):
    """Input that MatSim cannot use. The message names the cause and the remedy."""


def quoted(text: object, width: int = 60) -> str:
    """Quote a user's text for a message, cut short if it is long."""
    line = " ".join(str(text).split())
    return f"“{line if len(line) <= width else line[: width - 1] + '…'}”"


def constant_target(value: float) -> MatsimError:
    return MatsimError(
        f"The target is constant ({value:g} in every row), so there is nothing to explain. "
        "Choose another target, or add rows with other values."
    )
