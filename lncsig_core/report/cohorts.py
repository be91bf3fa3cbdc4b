"""The part of the report on who was studied."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from lncsig_core.data.cohort import Dataset, Outcome
from lncsig_core.engine.result import Result
from lncsig_core.engine.splits import resampled_splits
from lncsig_core.report.cells import counted, fixed, short
from lncsig_core.report.characteristics import (
    MOST_LEVELS,
    characteristics,
    is_continuous,
    median_years,
)
from lncsig_core.report.layout import Block, Listing, Plot, Section
from lncsig_core.report.style import FAINT
from lncsig_core.steps.outputs import Chart, Table, numbered

MOST_VARIABLES = 10  # beyond the covariates, which are always shown
LINE = 0.16  # inches


def cohorts_section(result: Result) -> Section:
    datasets = result.study.datasets
    reading = [(dataset.name, line) for dataset in datasets for line in dataset.reading]
    read = Table("reading", "", pd.DataFrame(reading, columns=["cohort", "reading"]))
    blocks: list[Block] = [
        _overview(result),
        _table_one(result),
        Section(
            "Patient flow",
            [Plot(_flow(result), "flow", "all patients in the files"), _ledger(result.ledger)],
            "flow",
            folded=True,
            gist="who and what was dropped or filled in, and why",
        ),
        Section(
            "How the files were read",
            [Listing(read, most=len(reading), nested=True)],
            "reading",
            True,
        ),
    ]
    return Section("Cohorts", blocks, "cohorts")


def _overview(result: Result) -> Listing:
    rows = [
        {
            "cohort": dataset.name,
            "role": "training" if dataset is result.study.train else "validation",
            "patients": len(dataset.cohort),
            "events": dataset.cohort.outcome.events,
            "median_follow-up": _years(dataset.cohort.outcome, follow_up=True),
            "median_survival": _years(dataset.cohort.outcome, follow_up=False),
            "genes": len(dataset.cohort.genes),
            "scale": dataset.cohort.samples.scale,
        }
        for dataset in result.study.datasets
    ]
    caption = "Times are in years; follow-up is by reverse Kaplan-Meier."
    table = Table("cohorts", "Size and follow-up", pd.DataFrame(rows), caption)
    return Listing(table, "report/cohorts.csv", most=len(rows), save=True)


def _years(outcome: Outcome, *, follow_up: bool) -> str:
    return fixed(median_years(outcome, follow_up=follow_up), 2) or "not reached"


def _variables(dataset: Dataset) -> pd.DataFrame:
    """The event, the covariates, and other clinical columns that can be summarised."""
    cohort = dataset.cohort
    table = cohort.samples.covariates.reset_index(drop=True)
    outcomes = [cohort.outcome, *dataset.endpoints.values()]
    known = [column for each in outcomes for column in (each.time, each.event)]
    known += [] if cohort.samples.library_size is None else [cohort.samples.library_size]
    # Whatever their names and units, such columns rank or group the patients in the same way.
    patterns = {pd.factorize(column)[0].tobytes() for column in known if len(set(column)) <= 2}
    patterns |= {pd.Series(column).rank().to_numpy().tobytes() for column in known}
    most = len(table.columns) + MOST_VARIABLES
    for name, column in dataset.clinical.items():
        continuous = is_continuous(column)
        pattern = column.rank().to_numpy(dtype=float) if continuous else pd.factorize(column)[0]
        if (
            len(table.columns) < most
            and str(name).casefold() not in {str(other).casefold() for other in table}
            and (continuous or 1 < column.nunique() <= MOST_LEVELS)
            and pattern.tobytes() not in patterns
        ):
            table[str(name)] = column.reset_index(drop=True)
    table.insert(0, numbered("event", table), np.where(cohort.event, "yes", "no"))
    return table


def _table_one(result: Result) -> Listing:
    spec, train = result.spec, result.study.train
    groups = {dataset.name: _variables(dataset) for dataset in result.study.datasets}
    splits = resampled_splits(train, spec.resampling, spec.seed) if spec.resampling else []
    if len(splits) == 1:
        whole = groups.pop(train.name)
        parts = {"training": splits[0].train, "held out": splits[0].test}
        groups = {f"{train.name}, {part}": whole.iloc[r] for part, r in parts.items()} | groups
    caption = "Percentages are of the patients with a value."
    if len(groups) > 1:
        caption += (
            " P is from the Kruskal-Wallis or the chi-squared test. SMD is the standardised mean"
            " difference, averaged over pairs of columns; above 0.1 is commonly called imbalance."
        )
    data = characteristics({f"{name} (n = {len(t):,})": t for name, t in groups.items()})
    table = Table("characteristics", "Patient characteristics", data, caption)
    return Listing(table, "report/characteristics.csv", most=40, save=True, nested=True)


def _ledger(ledger: pd.DataFrame) -> Listing:
    keys = ["cohort", "subject", "action", "reason", "method"]
    counts = ledger.groupby(keys, sort=False).size().rename("count").reset_index()
    counts = counts.sort_values("method", key=lambda method: method != "", kind="stable")
    counts["method"] = counts["method"].replace("", "all")
    data = counts[["cohort", "count", *keys[1:]]]
    table = Table("ledger", "Dropped, merged and imputed", data, "The file names each one.")
    return Listing(table, "ledger.csv", most=25)


def _flow(result: Result) -> Chart:
    ledger, rows = result.ledger, []
    left = ledger[(ledger["subject"] == "patient") & (ledger["action"] == "dropped")]
    for dataset in result.study.datasets:
        name, kept = dataset.name, len(dataset.cohort)
        own = left[(left["cohort"] == name) & (left["method"] == "")]
        reasons = own.drop_duplicates("name")["reason"].value_counts(sort=False)
        role = "training" if dataset is result.study.train else "validation"
        rows.append((name, "read", kept + reasons.sum(), "in the files"))
        rows += [(name, "excluded", count, reason) for reason, count in reasons.items()]
        events = counted(dataset.cohort.outcome.events, "event")
        rows.append((name, "analysed", kept, f"for {role}, with {events}"))
    data = pd.DataFrame(rows, columns=["cohort", "stage", "patients", "detail"])
    cohorts = [_boxes(part) for _, part in data.groupby("cohort", sort=False)]
    height = LINE * (9 + max(boxes[1].count("\n") for boxes in cohorts))
    size = (3.2 * min(len(cohorts), 3), height * -(-len(cohorts) // 3))
    return Chart("flow", "Patient flow", data, _draw_flow, size=size)


def _boxes(rows: pd.DataFrame) -> tuple[str, str, str]:
    first, *excluded, last = rows.itertuples()
    reasons = [
        textwrap.fill(f"{row.patients:,} excluded: {row.detail}", 36, subsequent_indent="   ")
        for row in excluded
    ]
    return (
        f"{short(first.cohort, 32)}\n{counted(first.patients, 'patient')} {first.detail}",
        "\n".join(reasons) or "none excluded",
        f"{counted(last.patients, 'patient')}\n{last.detail}",
    )


def _draw_flow(figure: Figure, data: pd.DataFrame) -> None:
    cohorts = data.groupby("cohort", sort=False)
    box = {"boxstyle": "round,pad=0.45", "facecolor": "white", "edgecolor": FAINT, "lw": 0.7}
    for place, (_, rows) in enumerate(cohorts, start=1):
        axes = figure.add_subplot(-(-len(cohorts) // 3), min(len(cohorts), 3), place)
        axes.set(xlim=(0, 1), ylim=(0, 1))
        axes.set_axis_off()
        first, excluded, last = _boxes(rows)
        top = axes.text(0.04, 0.95, first, va="top", bbox=box)
        bottom = axes.text(0.04, 0.05, last, va="bottom", bbox=box)
        arrow = {"arrowstyle": "-|>", "color": FAINT, "lw": 0.8, "shrinkA": 4, "shrinkB": 4}
        ends = {"xycoords": ("data", bottom), "textcoords": ("data", top)}
        axes.annotate("", (0.1, 1), (0.1, 0), arrowprops=arrow, **ends)  # type: ignore[arg-type]
        axes.text(0.15, 0.5, excluded, va="center", size=8)
