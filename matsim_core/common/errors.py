"""The error that input can cause."""


class MatsimError(ValueError):
    """Input that MatSim cannot use. The message names the cause and the remedy."""


def quoted(text: object, width: int = 60) -> str:
    """Quote a user's text for a message, cut short if it is long."""
    line = " ".join(str(text).split())
    return f"“{line if len(line) <= width else line[: width - 1] + '…'}”"
