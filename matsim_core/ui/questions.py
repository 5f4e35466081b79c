"""Asking what a file leaves open."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from matsim_core.tables.reading import Question
from matsim_core.ui.text import literal

_MOST_AT_ONCE = 3


def ask(questions: Sequence[Question], key: str, answer: Callable[[dict[str, Any]], None]) -> bool:
    """Whether the file can be used meanwhile. `answer` gets the fields that a choice sets."""
    # An answer may change the later questions, so those that stop the page come one at a time.
    stopping = [question for question in questions if question.stops != "nobody"]
    for question in stopping[:1] or questions[:_MOST_AT_ONCE]:
        with st.container(border=True, gap="xsmall"):
            _choice(question, f"question {key} {question.text}", answer)
            if not stopping:
                st.caption(literal(question.assumed))
    return not stopping


def _choice(question: Question, key: str, answer: Callable[[dict[str, Any]], None]) -> None:
    def chosen() -> None:
        # The answer can be taken back, and the question must then be open again.
        label, st.session_state[key] = st.session_state[key], None
        answer(question.answers[label])

    if not question.answers:  # the page's other controls answer it
        st.markdown(f"**{literal(question.text)}**")
        return
    st.radio(
        f"**{literal(question.text)}**",
        list(question.answers),
        index=None,
        format_func=literal,
        horizontal=True,
        key=key,
        on_change=chosen,
    )
