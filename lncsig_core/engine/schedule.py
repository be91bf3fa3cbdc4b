"""Turning a plan into tasks, skipping the fits that are stored."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeAlias

from attrs import Factory, define

from lncsig_core.engine.fingerprint import digest, method_digests
from lncsig_core.engine.fitting import Fitted, Inputs
from lncsig_core.engine.splits import Split
from lncsig_core.engine.store import Store
from lncsig_core.engine.workers import Task, Workers
from lncsig_core.steps.method import Method

Progress: TypeAlias = Callable[[str, int, int], None]  # what is going on, how much is done, of


@define
class Fits:
    """By method and then split identity, each fit or the cause of its failure."""

    results: dict[str, dict[tuple[int, ...], Fitted | str]] = Factory(lambda: defaultdict(dict))
    computed: int = 0
    reused: int = 0

    def failure(self, method: str, splits: Iterable[Split]) -> str | None:
        outcomes = (self.results[method].get(split.identity) for split in splits)
        return next((outcome for outcome in outcomes if isinstance(outcome, str)), None)

    def of(self, method: str, splits: Iterable[Split]) -> list[tuple[Split, Fitted]]:
        found = ((split, self.results[method].get(split.identity)) for split in splits)
        return [(split, fitted) for split, fitted in found if isinstance(fitted, Fitted)]


def fit_all(
    inputs: Inputs,
    work: Sequence[tuple[Split, Mapping[str, Method]]],
    *,
    workers: Workers,
    store: Store | None,
    progress: Progress,
) -> Fits:
    fits, tasks, samples = Fits(), [], inputs.train.samples
    named = {name: method for _, methods in work for name, method in methods.items()}
    keys = _keys(inputs, work, named) if store else {}
    # Methods that read the same data and start alike stay together, to share that work.
    starts = {n: (m.layers(samples), m.listed_genes(samples), m.keys[:2]) for n, m in named.items()}
    for split, methods in work:
        groups: dict[object, dict[str, Method]] = defaultdict(dict)
        for name, method in methods.items():
            if store and (stored := store.get(keys[name, split.identity])):
                fits.results[name][split.identity] = stored
                fits.reused += 1
            else:
                groups[starts[name]][name] = method
        tasks += [Task(split, group) for group in groups.values()]
    total = sum(len(methods) for _, methods in work)
    progress("Fitting", fits.reused, total)
    for identity, results in workers.run(inputs, tasks):
        for name, result in results.items():
            fits.results[name][identity] = result
            if store and isinstance(result, Fitted):
                store.put(keys[name, identity], result)
        fits.computed += len(results)
        progress("Fitting", fits.reused + fits.computed, total)
    return fits


def _keys(
    inputs: Inputs, work: Sequence[tuple[Split, Mapping[str, Method]]], named: Mapping[str, Method]
) -> dict[tuple[str, tuple[int, ...]], str]:
    train = digest([inputs.train, inputs.seed, inputs.overrides[inputs.train.name]])
    validate = digest([inputs.validate, inputs.aligned, inputs.overrides])
    code = method_digests(named)
    keys: dict[tuple[str, tuple[int, ...]], str] = {}
    for split, methods in work:
        data = digest([train, split, validate if split.role == "final" else ""])
        keys |= {(name, split.identity): digest(data + code[name]) for name in methods}
    return keys
