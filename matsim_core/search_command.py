"""`matsim search`: a subset search in the terminal."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from matsim_core.alloys.dataset import Recipe, prepare
from matsim_core.alloys.table import read_table
from matsim_core.common.errors import MatsimError, quoted
from matsim_core.common.words import counted, duration
from matsim_core.relevance.problem import table_problem
from matsim_core.relevance.saved import ENDING, SavedSearch, read_search, write_search
from matsim_core.relevance.scoring import GAMMAS, RIDGES, Grid
from matsim_core.relevance.search import choose_plan, run_search
from matsim_core.relevance.subgroups import descriptor_tree, subgroup_relevance
from matsim_core.relevance.summary import headline, plan_text, search_text

_BAR = "{percentage:3.0f}% |{bar}| {elapsed} gone, {remaining} left"


def search_in_terminal(options: Namespace) -> None:
    path = Path(options.file)
    output = Path(options.output or f"{path.stem}-result{ENDING}")
    output = output if output.suffix.lower() == ENDING else Path(f"{output}{ENDING}")
    checkpoint, unfinished = (Path(f"{output}.{ending}") for ending in ("checkpoint", "part"))
    if output.exists() and not options.overwrite:
        raise MatsimError(f"{quoted(output, 200)} exists. Give another --output, or --overwrite.")
    saved = (
        _from_page(path, options) if path.suffix.lower() == ENDING else _from_table(path, options)
    )
    problem, plan = saved.problem, saved.plan
    plan.check(problem)
    print(f"{problem.y.name}: {plan_text(problem, plan)}.")
    print(f"On this machine, all of it takes about {duration(plan.seconds(problem))}.")
    if options.estimate:
        return
    print(f"{'Resuming from' if checkpoint.exists() else 'Keeping finished work in'} {checkpoint}")
    with tqdm(total=1.0, bar_format=_BAR, smoothing=0.02, mininterval=0.5) as bar:
        search = run_search(
            problem,
            plan,
            checkpoint=checkpoint,
            scheduler=options.scheduler,
            progress=lambda share: bar.update(share - bar.n),
        )
    with unfinished.open("wb") as file:
        write_search(file, replace(saved, scores=search.stored))
    unfinished.replace(output)
    checkpoint.unlink()
    print(headline(search, subgroup_relevance(descriptor_tree(problem), search.stored)))
    print(search_text(search), "The best of many scores is optimistic; the page adds a nested one.")
    print(f'To see it all, run: matsim --open "{output}"')


def _from_page(path: Path, options: Namespace) -> SavedSearch:
    for name in options.table_options:
        if getattr(options, name) is not None:
            raise MatsimError(f"{quoted(path.name)} holds its own settings. Leave --{name} out.")
    with path.open("rb") as file:
        return read_search(file, path.name, limited=False)


def _from_table(path: Path, options: Namespace) -> SavedSearch:
    table = read_table(path, sheet=options.sheet, basis=options.basis, balance=options.balance)
    columns = None if options.columns is None else tuple(options.columns)
    recipe = Recipe(
        options.target, descriptor_set=options.descriptors, columns=columns, volume=options.volume
    )
    dataset = prepare(table, recipe)
    for note in table.notes[:10]:
        print(note)
    if reasons := dataset.left_out["Reason"].value_counts().head(1).index.tolist():
        print(f"Left out: {counted(len(dataset.left_out), 'row')}. Most often: {reasons[0]}")
    problem = table_problem(dataset)
    grid = Grid.of(options.gammas or GAMMAS, options.ridges or RIDGES)
    plan = choose_plan(problem, options.method or "auto", options.budget, options.rows, grid)
    return SavedSearch(path.name, "", False, problem, plan)
