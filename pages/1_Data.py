"""Data page: bring a table in, say what to explain, and check what was read."""

import streamlit as st

from matsim_core.ui import recording, workspace
from matsim_core.ui.data import answers, choices, review, source
from matsim_core.ui.page import page
from matsim_core.ui.sidebar import table_in_use, way_back
from matsim_core.ui.text import errors_shown, literal

with page("Data"):
    st.title("Your table", anchor=False)
    controls, pictures = st.columns([2, 3], gap="large")
    table = dataset = None
    with controls:
        source.source_tabs()
    asking = pictures.container()
    with asking, errors_shown():
        answers.offer_earlier()
        table = workspace.draft().table
        if answers.required(table):
            with controls:
                draft = workspace.revise(recipe=choices.choose_recipe(table))
            answers.optional(table, draft.recipe.target)
            dataset = draft.dataset
            workspace.activate(draft)
    with controls:
        answers.said_so_far()
        with st.container(horizontal=True):
            way_back(workspace.replaced(), "page")
    with pictures:
        if table and dataset:
            review.overview(table, dataset)
            recording.account(draft.account)
        elif workspace.draft().token == workspace.active().token:
            st.info("The other pages keep the last choices that worked.")
        else:
            st.info(
                f"**{literal(workspace.draft().title)}** needs an answer or a change before it "
                f"can be used. Until then, **{literal(workspace.active().title)}** stays in use."
            )
            st.button("Discard the new table", on_click=workspace.discard_draft)
    review.details(table, dataset)
    table_in_use()
