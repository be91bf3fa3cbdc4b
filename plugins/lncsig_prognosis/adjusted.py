"""Cox models of the score with the clinical factors, and a check of their assumption."""

from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd
from attrs import frozen

from lncsig_core import (
    DAYS_PER_YEAR,
    Analyse,
    Application,
    Chart,
    Context,
    Table,
    as_floats,
    kernels,
    p_text,
    some,
)
from lncsig_prognosis.groups import ByFactor, covariate_terms, indicators, risk_groups
from lncsig_prognosis.hazards import forest, jointly
from lncsig_prognosis.members import member_values
from lncsig_prognosis.roc import SCORE
from lncsig_prognosis.wording import Outputs, caption

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_MEMBERS = 30


def _varying(terms: dict[str, pd.DataFrame]) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """Without the constant columns, and a sentence on the terms that have no other."""
    kept = {name: columns.loc[:, columns.nunique() > 1] for name, columns in terms.items()}
    constant = [name for name, columns in kept.items() if columns.empty]
    reason = f"Left out of the Cox models, being the same for all patients: {some(constant)}."
    return {n: columns for n, columns in kept.items() if n not in constant}, [reason][
        : len(constant)
    ]


@frozen
class CoxTable(ByFactor):
    """Univariate and multivariable Cox models of the score and the clinical factors.

    The score enters once per SD and once as risk groups, each time with all the factors.

    factors: clinical columns to adjust for as groups, each a name or `{column: age, cuts: [60]}`,
        in the patients who have them all. By default the covariates, with gaps filled.
    forest: whether to draw the table as well.
    """

    name = "cox-table"
    remark = (16, 17)
    by_default = True
    forest: bool = False

    def analyse(self, applied: Application, context: Context) -> Outputs:
        clinical = covariate_terms(applied)
        if self.factors:
            factors, reasons = self.groupings(applied)
            yield from reasons
            clinical = {factor.name: indicators(factor) for factor in factors}
        spread = applied.score.std(ddof=1) or 1.0
        scores = {
            "score": pd.DataFrame({f"{SCORE}, per SD": applied.score / spread}),
            "risk group": indicators(risk_groups(applied.group, applied.groups)),
        }
        (clinical, reasons), (scores, more) = _varying(clinical), _varying(scores)
        yield from reasons + more
        if not scores:
            return
        outcome = applied.cohort.outcome
        fits = [("univariate", term) for term in (*clinical.values(), *scores.values())]
        # The score comes last, so that it is the one left out if it only repeats the factors.
        for name, term in scores.items() if clinical else ():
            fits.append(
                (f"multivariable, with {name}", pd.concat([*clinical.values(), term], axis=1))
            )
        table = pd.concat(
            jointly(x, outcome).assign(term=x.columns, model=name) for name, x in fits
        )
        order = [column for term in (*scores.values(), *clinical.values()) for column in term]
        table = table.sort_values("term", key=lambda terms: terms.map(order.index), kind="stable")
        table = table[["term", "model", "hr", "low", "high", "p", "patients", "events"]]
        coding = (
            "Patients who lack a factor are left out of the models that have it."
            if self.factors
            else "Numbers are per unit, and a level is against the commonest in training."
        )
        empty = "An empty row cannot be estimated." if table["hr"].isna().any() else ""
        text = caption(applied, "Wald P and 95% intervals.", coding if clinical else "", empty)
        yield Table("cox-table", "Cox models", table.reset_index(drop=True), text)
        if self.forest:
            yield forest("cox-forest", "Cox models", table, text)


@frozen
class ProportionalHazards(Analyse):
    """Test proportional hazards for the score with the covariates, and for the members jointly.

    This is the score test of R's cox.zph, with a plot of the score's scaled Schoenfeld residuals.

    time: the scale of time that the effects may drift along.
    """

    name = "proportional-hazards"
    time: Literal["km", "rank", "log", "identity"] = "km"

    def analyse(self, applied: Application, context: Context) -> Outputs:
        outcome, (matrix, note) = applied.cohort.outcome, member_values(applied, MOST_MEMBERS)
        symbols = applied.annotated(matrix.genes)["symbol"]
        members = pd.DataFrame(matrix.values).fillna(pd.DataFrame(matrix.values).median())
        models = {
            "score": covariate_terms(applied) | {SCORE: pd.DataFrame({SCORE: applied.score})},
            "members": {symbol: members[[i]] for i, symbol in enumerate(symbols)},
        }
        parts = []
        for model, given in models.items():
            terms, reasons = _varying(given)
            yield from reasons
            if not terms:
                continue
            x = as_floats(np.hstack(list(terms.values())))
            fit = kernels.cox_fit(x, outcome.time, outcome.event)
            if not fit.usable[-1] or x.shape[1] > outcome.events / 2:
                yield f"No check of the {model}: the Cox model has too few events or no finite fit."
                continue
            owner = np.repeat(list(terms), [columns.shape[1] for columns in terms.values()])
            if not fit.ok:
                lost = some(dict.fromkeys(owner[~fit.usable]))
                yield f"Not checked in full, for lack of a finite effect: {lost}."
                x, owner = as_floats(x[:, fit.usable]), owner[fit.usable]
                fit = kernels.cox_fit(x, outcome.time, outcome.event)
            test = kernels.cox_zph(
                x, outcome.time, outcome.event, fit.beta, transform=self.time, terms=owner
            )
            columns = {
                "term": [*dict.fromkeys(owner), "all terms"],
                "chi_square": [*test.statistic, test.global_statistic],
                "df": [*test.df, test.global_df],
                "p": [*test.p, test.global_p],
            }
            parts.append(pd.DataFrame({"model": model, **columns}))
            if model == "score" and SCORE in terms:
                trace = {"years": test.times / DAYS_PER_YEAR, "residual": test.residuals[:, -1]}
                text = (
                    "Scaled Schoenfeld residuals, with their running mean. A trend means that the "
                    f"score's effect changes with time ({p_text(test.p[-1])})."
                )
                data = pd.DataFrame({**trace, "beta": fit.beta[-1]})
                yield Chart(
                    "schoenfeld", "The score's effect over time", data, _draw, text, (5, 3.2)
                )
        if parts:
            text = f"A small P speaks against proportional hazards. {note}".strip()
            table = pd.concat(parts, ignore_index=True)
            yield Table("proportional-hazards", "Proportional hazards", table, text)


def _draw(figure: "Figure", data: pd.DataFrame) -> None:
    axes = figure.subplots()
    window = data["residual"].rolling(max(len(data) // 3, 3), min_periods=1, center=True)
    axes.plot(data["years"], data["residual"], ".", color="0.6", markersize=3)
    axes.plot(data["years"], window.mean(), label="running mean")
    axes.axhline(data["beta"].iloc[0], color="0.2", linestyle="--", lw=0.8, label="constant effect")
    axes.set(xlabel="Years", ylabel="Log hazard ratio per unit of score")
    figure.legend(loc="outside upper center", ncols=2)
