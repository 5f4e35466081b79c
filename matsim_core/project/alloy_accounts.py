"""The accounts of the four methods for alloy tables. Each follows one that gives `dataset`."""

from collections.abc import Sequence

from matsim_core.alloys.rows import Alloys
from matsim_core.common.words import counted, listed
from matsim_core.hde.search import Plan as EquationPlan
from matsim_core.hde.validation import FOLDS
from matsim_core.project.account import PROJECT_FILE, Account, keywords
from matsim_core.relevance.search import Search
from matsim_core.relevance.summary import search_text
from matsim_core.similarity.evidence import Rule

HA = "M.-Q. Ha et al., J. Appl. Phys. 133, 053904 (2023)."
DAM = "H. C. Dam et al., J. Phys. Soc. Jpn. 87, 113801 (2018)."
MOREE = "J.-B. Morée and R. Arita, Phys. Rev. B 110, 014502 (2024)."


def similarity_account(
    rule: Rule,
    source: str,
    ratio: float,
    draws: int,
    components: int | None,
    seed: int,
    blend: float,
) -> Account:
    functions = components or "a cross-validated number of"
    fitted = (
        "one Gaussian process" if source == "gp" else f"a mixture of {functions} Gaussian processes"
    )
    combined = "Dempster's plain rule"
    if rule.combine == "averaged":
        combined = (
            f"Dempster's rule, averaged over the draws with a weight of {rule.evidence_weight:g}"
        )
    methods = (
        f"Similarity was found by eRSM (Ha et al.), with α = {rule.alpha:g}. Each of "
        f"{counted(draws, 'draw')} (seed {seed}) fitted {fitted} to {ratio:.0%} of the rows, and "
        f"judged the others. Evidence was combined by {combined}. Groups are link communities. The "
        f"map is t-SNE of the similarity, with a weight of {blend:g} on any shared elements."
    )
    settings = keywords(
        alpha=rule.alpha,
        sampling_ratio=ratio,
        n_draws=draws,
        source=source,
        combine=rule.combine,
        random_state=seed,
        evidence_weight=rule.evidence_weight,
        n_components=components,
    )
    lines = (
        f"model = ERSM({settings})",
        "model.fit(dataset.descriptors, dataset.y)  # .similarity_ is the heatmap's matrix",
        "print('Group sizes:', [len(group) for group in model.groups_])",
        "print('Outliers:', [dataset.names[row] for row in model.outliers_])",
    )
    return Account(methods, (": ERSM",), lines, (HA,))


def search_account(search: Search, cut: float, linkage: str, opened: bool) -> Account:
    plan, grid = search.plan, search.plan.grid
    methods = (
        "Subsets of standardised descriptors were scored by leave-one-out R² of kernel ridge "
        "regression with the kernel exp(−γ‖Δx‖² / subset size), at the best of γ = "
        f"{listed([f'{g:g}' for g in grid.gammas], 'or')} and λ = "
        f"{listed([f'{r:g}' for r in grid.ridges], 'or')}. {search_text(search)} For subgroup "
        f"relevance (Dam et al.), descriptors were clustered by {linkage} linkage of 1 − |r|, and "
        f"cut at {cut:g}. The nested R² repeats the choice of model without each fold of rows."
    )
    settings = keywords(
        gammas=grid.gammas,
        ridges=grid.ridges,
        method="guided" if plan.budget else "exhaustive",
        budget=plan.budget,
        rows=plan.rows,
    )
    made = (
        f"search_subsets(dataset.descriptors, dataset.y, groups=dataset.composition_id, {settings})"
    )
    lines = (
        f"search = {f'open_project({PROJECT_FILE!r}).opened_search' if opened else made}",
        f"tree = descriptor_tree(search.problem, {cut!r}, {linkage!r})",
        *["# The page searches further for a moved cut or a selected node."]
        * (not search.exhaustive),
        "print('Best R²:', search.best.score, search.problem.named(search.best.mask))",
        "print('Nested R²:', nested_search(search).parity(Question()).r2)",
        "print(relevance_table(search, subgroup_relevance(tree, search.stored)).to_string())",
    )
    imports = (
        ": open_project" if opened else ": search_subsets",
        "relevance.ranking: Question",
        "relevance.subgroups: descriptor_tree, subgroup_relevance",
        "relevance.summary: relevance_table",
        "relevance.validation: nested_search",
    )
    return Account(methods, imports, lines, (DAM,))


def table_problem_account(products: bool) -> Account:
    methods = "For the equation, atomic fractions and their products took the composition's place."
    lines = (f"problem = table_problem(dataset, products={products!r})",)
    return Account(methods * products, ("hde.problem: table_problem",), lines)


def site_problem_account(own: bool, target: str, threshold: float, amplitudes: bool) -> Account:
    methods = (
        f"The target was {target}, and the descriptors were the elements' "
        f"{'moment amplitudes' if amplitudes else 'atomic fractions'} and their products. Moments "
        f"under {threshold:g} μB counted as 0."
    )
    sites = f"open_project({PROJECT_FILE!r}).sites" if own else "example_sites()"
    lines = (f"problem = site_problem({sites}, {target!r}, {threshold!r}, {amplitudes!r})",)
    source = ": open_project" if own else "examples.catalogue: example_sites"
    return Account(methods, (source, "hde.problem: site_problem"), lines)


def equation_account(plan: EquationPlan, generation: int) -> Account:
    methods = f"The equation is generation {generation} of HDE (Morée and Arita)"
    methods += ", with all terms refitted together under shrinkage." if plan.refit else "."
    methods += f" Banned: {listed([str(name) for name in plan.banned])}." * bool(plan.banned)
    forced = [f"{name} in generation {number}" for number, name in plan.forced]
    methods += f" Forced after seeing the scores: {listed(forced)}." * bool(forced)
    methods += f" Scores are from {FOLDS} folds, with the whole search repeated in each."
    settings = keywords(refit=plan.refit, banned=plan.banned, forced=dict(plan.forced))
    lines = (
        f"model = HDERegressor({settings}).fit(problem.X, problem.y, problem.groups)",
        f"print('Cross-validated R²:', model.validation_.parity({generation}).r2)",
        f"model.set_params(generations={generation}).fit(problem.X, problem.y)",
        "printed = for_print(model.equation_, problem.X, problem.y)",
        "print(to_latex(printed, str(problem.y.name), problem.factors))",
    )
    imports = ": HDERegressor", "hde.export: to_latex", "hde.rounding: for_print"
    return Account(methods, imports, lines, (MOREE,))


def prediction_account(form: str, added: Sequence[tuple[Alloys, float]], alloy: Alloys) -> Account:
    parts = {
        "learned": "a learned gate, and experts that blend Gaussian processes and extra trees",
        "paper": "a Gaussian process for each Gaussian region of the t-SNE map",
    }
    methods = (
        f"Predictions are medians of a mixture of experts over eRSM's groups (Ha et al.; seed 0), "
        f"with {parts[form]}. Its 90% intervals were calibrated on known values, each predicted "
        "without its composition, and are widened outside the data."
    )
    methods += f" It also learned from {counted(len(added), 'added measurement')}." * bool(added)
    lines = (
        "known = Training.of(dataset)",
        *(f"known = known.plus({_written(own)}, {y!r})" for own, y in added),
        f"forecast = fit_predictor(known, {form!r}).predict({_written(alloy)})",
        "print('Prediction:', forecast.value[0], '90% interval:', *forecast.interval(0.9))",
        "for number, chance in enumerate(forecast.weights[0]):",
        "    print('Probability:', chance, 'Outcome:', forecast.only(number).value[0])",
    )
    imports = (
        "alloys.rows: Alloys",
        "similarity.experts.features: Training",
        "similarity.experts.predictor: fit_predictor",
    )
    return Account(methods, imports, lines, (HA,))


def _written(alloy: Alloys) -> str:
    rows = (frame.to_dict("index")[0] for frame in (alloy.fractions, alloy.conditions))
    return "Alloys.one({!r}, {!r})".format(*rows)
