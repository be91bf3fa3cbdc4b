"""A method is a chain of steps."""

import json
from collections.abc import Iterator
from functools import cached_property
from typing import cast

from attrs import Factory, field, frozen

from lncsig_core.data.cohort import Cohort
from lncsig_core.data.samples import Samples
from lncsig_core.errors import InputError, at
from lncsig_core.steps.fit import Fit
from lncsig_core.steps.gaps import Impute
from lncsig_core.steps.gene_list import GeneList
from lncsig_core.steps.screen import Screen
from lncsig_core.steps.step import Step, plain
from lncsig_core.steps.stratify import Median, Stratify
from lncsig_core.steps.transform import Transform

FEWEST_EVENTS = 3
NEEDS = {
    "covariates": "covariates, and the spec names none that '{cohort}' has",
    "counts": "counts, and the expression of '{cohort}' is {scale}",
    "comparable_genes": "genes that compare with each other, and '{cohort}' is standardized",
}


def lacking(step: Step, cohort: Cohort) -> str | None:
    """What the step needs and the cohort does not give, as words to follow "needs"."""
    for need in sorted(step.needs - cohort.samples.provides):
        lack = NEEDS.get(need, f"`{need}`, which cohort '{{cohort}}' does not have")
        return lack.format(cohort=cohort.name, scale=cohort.samples.scale)
    return None


def _imputing_first(steps: tuple[Transform, ...]) -> tuple[Transform, ...]:
    if any(isinstance(step, Impute) for step in steps[1:]):
        raise ValueError("'transform' must have impute first: the other steps cannot take gaps")
    return tuple(steps) if steps and isinstance(steps[0], Impute) else (Impute(), *steps)


@frozen(kw_only=True)
class Method:
    """A chain of steps, all of which learn from training patients alone.

    transform: steps that prepare expression without seeing outcomes.
    screen: steps that choose features.
    fit: the step that makes a risk score of them.
    stratify: the step that cuts the score into risk groups.
    """

    transform: tuple[Transform, ...] = field(default=(), converter=_imputing_first)
    screen: tuple[Screen, ...] = ()
    fit: Fit
    stratify: Stratify = Factory(Median)

    @property
    def impute(self) -> Impute:
        return cast(Impute, self.transform[0])

    @property
    def steps(self) -> tuple[Step, ...]:
        return (*self.transform, *self.screen, self.fit, self.stratify)

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """For each step, a text that is equal for steps that do the same."""
        return tuple(json.dumps([s.kind, type(s).__module__, plain(s)]) for s in self.steps)

    def walk(self) -> Iterator[Step]:
        """Every step, the wrapped ones included."""
        for step in self.steps:
            yield from step.walk()

    @property
    def needs(self) -> frozenset[str]:
        return frozenset().union(*(step.needs for step in self.walk()))

    def layers(self, samples: Samples) -> frozenset[str]:
        """What a patient of these samples must have for the method to learn from and score them."""
        return self.needs.union(*(step.keeps_to & samples.provides for step in self.walk()))

    def listed_genes(self, samples: Samples) -> frozenset[str]:
        """The genes in the samples' reserve that the method names."""
        lists = (
            step for step in self.walk() if isinstance(step, GeneList) and len(samples.reserve)
        )
        rows = (row for step in lists for row in step.rows(samples).values())
        return frozenset(row for row in rows if row in samples.reserve)

    def check(self, cohort: Cohort) -> str:
        """Refuse a cohort that the method cannot learn from; return its steps' caveats."""
        if self.fit.ready_made and self != Method(fit=self.fit):
            raise InputError("a saved signature is a whole method, and takes no other step")
        for step in self.walk():
            if lack := lacking(step, cohort):
                raise InputError(f"{step.kind} '{step.name}' needs {lack}")
        events = int(cohort.event[cohort.samples.covered_by(self.layers(cohort.samples))].sum())
        if events < FEWEST_EVENTS:
            raise InputError(f"it has {events} events to learn from in '{cohort.name}', too few")
        caveats = []
        for step in self.walk():
            with at(f"{step.kind} '{step.name}'"):
                caveats.append(step.check(cohort))
        return "; ".join(dict.fromkeys(filter(None, caveats)))
