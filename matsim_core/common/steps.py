"""Long work as a generator, so that its caller can show progress and stop it."""

from collections.abc import Callable, Generator
from contextlib import closing
from typing import TypeVar

Value = TypeVar("Value")
# Work yields the share that is done, and a newer result or None. Its last result is final.
Steps = Generator[tuple[float, Value | None], None, None]


def finish(steps: Steps[Value], progress: Callable[[float], object] | None = None) -> Value:
    result = None
    with closing(steps):
        for share, value in steps:
            result = result if value is None else value
            if progress:
                progress(share)
    assert result is not None
    return result


def part(
    steps: Steps[Value], number: int, count: int
) -> Generator[tuple[float, None], None, Value]:
    """For `yield from`: run one of `count` equal parts of some larger work, and give its result."""
    result = None
    with closing(steps):
        for share, value in steps:
            result = result if value is None else value
            yield 0.99 * (number + share) / count, None
    assert result is not None
    return result
