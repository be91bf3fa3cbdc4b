"""What an experiment gives."""

from collections.abc import Mapping

import pandas as pd
from attrs import Factory, frozen

from lncsig_core.engine.analyses import Analyses
from lncsig_core.engine.fitting import Fitted
from lncsig_core.engine.nulls import Null, nulls_frame
from lncsig_core.engine.scorer import Scorer
from lncsig_core.engine.study import Study
from lncsig_core.inference.assess import Assessment
from lncsig_core.spec.experiment import Spec
from lncsig_core.steps.evaluate import Predictions


@frozen(eq=False, repr=False)
class Result:
    """The tables of a run, and the objects behind them.

    leaderboard: a row for each method that finished, the best first.
    failures: the cause, for each method, step or figure that failed.
    final: each finished method's final fit.
    evaluated: the predictions of each method, cohort and basis.
    analyses: by method, the tables of the spec's analyses, made when first looked up.
    """

    spec: Spec
    study: Study
    assessment: Assessment
    leaderboard: pd.DataFrame
    predictions: pd.DataFrame
    stability: pd.DataFrame
    overlap: pd.DataFrame
    ledger: pd.DataFrame
    final: Mapping[str, Fitted]
    evaluated: tuple[Predictions, ...]
    null_draws: tuple[Null, ...]
    failures: Mapping[str, str]
    notes: tuple[str, ...]
    timings: Mapping[str, object]
    analyses: Analyses = Factory(
        lambda self: Analyses(self.spec, self.study, self.final, self.evaluated), takes_self=True
    )

    @property
    def detailed(self) -> list[str]:
        """The methods that the report shows in full, in the leaderboard's order."""
        settings, order = self.spec.report_settings, list(self.leaderboard["method"])
        leading = [name for name in order if name != self.spec.baseline][: settings.leading]
        return [name for name in order if name in {*leading, *settings.methods, self.spec.baseline}]

    @property
    def metrics(self) -> pd.DataFrame:
        return self.assessment.metrics

    @property
    def comparisons(self) -> pd.DataFrame:
        return self.assessment.comparisons

    @property
    def added_value(self) -> pd.DataFrame:
        return self.assessment.added_value

    @property
    def external(self) -> pd.DataFrame:
        return self.assessment.external

    @property
    def nulls(self) -> pd.DataFrame:
        return nulls_frame(self.null_draws)

    @property
    def signatures(self) -> dict[str, Scorer]:
        """The final signatures. One that is not plain data does not outlive its run."""
        return {name: Scorer(f.signature, name) for name, f in self.final.items() if f.signature}

    @property
    def tables(self) -> dict[str, dict[str, pd.DataFrame]]:
        """Each method's tables from its final fit, by step; a repeated step is `cox-2`."""
        found: dict[str, dict[str, pd.DataFrame]] = {}
        for method, fitted in self.final.items():
            found[method], steps = {}, self.spec.methods[method].method.steps
            for position, tables in enumerate(fitted.reported.tables):
                count = [step.name for step in steps[: position + 1]].count(steps[position].name)
                step = steps[position].name + (f"-{count}" if count > 1 else "")
                found[method] |= {f"{step}-{n}" if n else step: t for n, t in tables.items()}
        return found

    def __repr__(self) -> str:
        return repr(self.leaderboard)
