"""Which method is learned on which split."""

from collections.abc import Mapping

from attrs import frozen

from lncsig_core.engine.splits import Split, final_split, inner_splits, resampled_splits
from lncsig_core.engine.study import Study, load_study
from lncsig_core.errors import InputError
from lncsig_core.spec.experiment import Spec
from lncsig_core.steps.method import Method

MOST_FITS = 1_000_000


@frozen(eq=False)
class Plan:
    """`inner` holds the inner splits of each outer split, by its identity."""

    spec: Spec
    study: Study
    final: Split
    folds: tuple[Split, ...]
    inner: Mapping[tuple[int, ...], list[Split]]
    permuted: tuple[list[Split], ...]

    @property
    def resampled(self) -> list[str]:
        """The methods that the training cohort can test: those that have not seen it."""
        train = self.study.train.name
        return [name for name in self.spec.methods if (name, train) not in self.study.seen]

    @property
    def combined(self) -> list[str]:
        return [name for name in self.resampled if self.inner and name != self.spec.baseline]

    def work(self) -> list[tuple[Split, Mapping[str, Method]]]:
        def methods(names: list[str]) -> dict[str, Method]:
            return {name: self.spec.methods[name].method for name in names}

        resampled, combined = methods(self.resampled), methods(self.combined)
        return [
            (self.final, methods(list(self.spec.methods))),
            *((split, resampled) for split in self.folds),
            *((split, combined) for splits in self.inner.values() for split in splits),
            *((split, resampled) for splits in self.permuted for split in splits),
        ]


def make_plan(spec: Spec) -> Plan:
    study = load_study(spec)
    train, design = study.train, spec.resampling
    final = final_split(train.cohort.outcome)
    folds = resampled_splits(train, design, spec.seed) if design else []
    if (fits := len(spec.methods) * len(folds) * (1 + spec.nulls.permutations)) > MOST_FITS:
        raise InputError(f"{spec.where}: this takes {fits:,} fits; the limit is {MOST_FITS:,}")
    permuted = [
        resampled_splits(train, design, spec.seed, permutation)
        for permutation in range(1, spec.nulls.permutations + 1)
        if design
    ]
    inner = {}
    if spec.combine and spec.baseline:
        outer = [final, *folds] if study.validate else folds
        inner = {s.identity: inner_splits(s, spec.combine.folds, spec.seed) for s in outer}
    return Plan(spec, study, final, tuple(folds), inner, tuple(permuted))
