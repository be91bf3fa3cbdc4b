"""Spreading fits over workers, and skipping those that are stored."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeAlias

import joblib
from attrs import Factory, define, frozen
from threadpoolctl import threadpool_limits

from lncsig_core.engine.fingerprint import digest, method_digest
from lncsig_core.engine.fitting import Fitted, Inputs, fit_split
from lncsig_core.engine.splits import Split
from lncsig_core.engine.store import Store
from lncsig_core.registry.local import LOCAL
from lncsig_core.steps.method import Method

Progress: TypeAlias = Callable[[str, int, int], None]  # what is going on, how much is done, of


@frozen(eq=False)
class Task:
    split: Split
    methods: dict[str, Method]

    @property
    def holds_gil(self) -> bool:
        steps = [step for method in self.methods.values() for step in method.walk()]
        # Another process could not import a plugin that was loaded from a file.
        importable = not any(type(step).__module__.startswith(LOCAL) for step in steps)
        return importable and any(step.holds_gil for step in steps)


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
    jobs: int,
    store: Store | None,
    progress: Progress,
) -> Fits:
    fits, tasks, samples = Fits(), [], inputs.train.samples
    keys = _keys(inputs, work) if store else {}
    for split, methods in work:
        groups: dict[object, dict[str, Method]] = defaultdict(dict)
        for name, method in methods.items():
            if store and (stored := store.get(keys[name, split.identity])):
                fits.results[name][split.identity] = stored
                fits.reused += 1
            else:
                # Methods that start alike stay together, to share that work.
                start = (method.steps[0].key, method.steps[1].key)
                groups[method.layers(samples), method.listed_genes(samples), start][name] = method
        tasks += [Task(split, group) for group in groups.values()]
    total = sum(len(methods) for _, methods in work)
    progress("Fitting", fits.reused, total)
    for identity, results in _run(inputs, tasks, jobs):
        for name, result in results.items():
            fits.results[name][identity] = result
            if store and isinstance(result, Fitted):
                store.put(keys[name, identity], result)
        fits.computed += len(results)
        progress("Fitting", fits.reused + fits.computed, total)
    return fits


def _keys(
    inputs: Inputs, work: Sequence[tuple[Split, Mapping[str, Method]]]
) -> dict[tuple[str, tuple[int, ...]], str]:
    train, validate = digest([inputs.train, inputs.seed]), digest([inputs.validate, inputs.aligned])
    named = {name: method for _, methods in work for name, method in methods.items()}
    code = {name: method_digest(method) for name, method in named.items()}
    keys: dict[tuple[str, tuple[int, ...]], str] = {}
    for split, methods in work:
        data = digest([train, split, validate if split.role == "final" else ""])
        keys |= {(name, split.identity): digest(data + code[name]) for name in methods}
    return keys


def _work(
    inputs: Inputs, task: Task, limits: Callable[[], AbstractContextManager[Any]]
) -> tuple[tuple[int, ...], dict[str, Fitted | str]]:
    with limits():
        return task.split.identity, fit_split(inputs, task.split, task.methods)


def one_thread() -> AbstractContextManager[Any]:
    """BLAS on one thread: cores go to folds, and sums never depend on the number of workers."""
    import scipy.linalg  # noqa: F401 (its BLAS can be limited only once it is loaded)

    limits: AbstractContextManager[Any] = threadpool_limits(1)
    return limits


def _run(
    inputs: Inputs, tasks: list[Task], jobs: int
) -> Iterator[tuple[tuple[int, ...], dict[str, Fitted | str]]]:
    threaded = [task for task in tasks if jobs == 1 or not task.holds_gil]
    separate = [task for task in tasks if jobs > 1 and task.holds_gil]
    for backend, some in (("threading", threaded), ("loky", separate)):
        if some:
            limits = nullcontext if backend == "threading" else one_thread
            parallel = joblib.Parallel(jobs, backend, return_as="generator_unordered", batch_size=1)
            yield from parallel(joblib.delayed(_work)(inputs, task, limits) for task in some)
