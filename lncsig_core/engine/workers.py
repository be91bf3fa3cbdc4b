"""Where fits run: in threads, in processes, or on a dask cluster."""

from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import AbstractContextManager, ExitStack
from typing import Any, TypeAlias

import joblib
from attrs import field, frozen
from joblib.externals.loky import get_reusable_executor
from threadpoolctl import threadpool_limits

from lncsig_core.data.samples import Samples
from lncsig_core.engine.fitting import Fitted, Inputs, fit_split
from lncsig_core.engine.portability import (
    Software,
    check_cluster,
    check_worker,
    importable,
    names_a_file,
)
from lncsig_core.engine.splits import Split
from lncsig_core.errors import InputError
from lncsig_core.steps.method import Method

Done: TypeAlias = tuple[tuple[int, ...], dict[str, Fitted | str]]  # a split's identity and fits

ATTEMPTS = 10
CLUSTER_JOBS = 2048
LARGE_MATRIX = 2**28
COPIES = 1.5  # that a fit holds: its features, and a draw of them or their inner products
SPARE_MEMORY = 600 * 2**20  # of a gigabyte, what Python and its libraries leave


@frozen(eq=False)
class Task:
    split: Split
    methods: dict[str, Method]


def one_thread() -> AbstractContextManager[Any]:
    """BLAS on one thread: cores go to folds, and sums never depend on the number of workers."""
    import scipy.linalg  # noqa: F401 (its BLAS can be limited only once it is loaded)

    limits: AbstractContextManager[Any] = threadpool_limits(1)
    return limits


def _work(inputs: Inputs, task: Task, remote: bool, software: Software | None) -> Done:
    if software:
        check_worker(software)  # it may have joined since the cluster was checked
    if remote:
        one_thread()  # and left so, since the worker's other threads may be fitting too
    return task.split.identity, fit_split(inputs, task.split, task.methods)


@frozen
class Workers:
    """`cluster` is a dask scheduler's address, or a cluster or client object.

    alone: whether nothing else in this process can be using joblib's one pool of workers.
    """

    jobs: int | None = field(default=None)
    cluster: Any = None
    alone: bool = False

    @jobs.validator
    def _positive(self, _: object, jobs: int | None) -> None:
        if jobs is not None and jobs < 1:
            raise InputError(f"jobs must be 1 or more, not {jobs}")

    @property
    def cores(self) -> int:
        return self.jobs or int(joblib.cpu_count())

    def run(self, inputs: Inputs, tasks: list[Task]) -> Iterator[Done]:
        """Each task's fits, as they finish."""
        jobs = self.jobs or min(self.cores, _affordable(inputs.train.samples))
        here, away = list[Task](), list[Task]()
        for task in tasks:
            leaving = self._leaving(task.methods, jobs)
            staying = {name: method for name, method in task.methods.items() if name not in leaving}
            here += [Task(task.split, staying)] if staying else []
            away += [Task(task.split, leaving)] if leaving else []
        yield from _in_parallel(inputs, here, jobs, "threading")
        if not away:
            return
        if self.cluster is None:
            yield from _in_parallel(inputs, away, jobs, "loky")
            if self.alone:  # idle workers would keep their memory
                get_reusable_executor(reuse=True).shutdown()
        else:
            yield from self._on_cluster(inputs, away)

    def _leaving(self, methods: dict[str, Method], jobs: int) -> dict[str, Method]:
        """Those of a task's methods that go to other processes."""
        able = {name: method for name, method in methods.items() if importable(method)}
        if self.cluster is not None:
            return {name: method for name, method in able.items() if not names_a_file(method)}
        holds_gil = any(step.holds_gil for method in able.values() for step in method.walk())
        return able if jobs > 1 and holds_gil else {}

    def _on_cluster(self, inputs: Inputs, tasks: list[Task]) -> Iterator[Done]:
        """A worker may die with the only copy of the cohorts; they are then sent again."""
        left = {(task.split.identity, frozenset(task.methods)): task for task in tasks}
        software = Software.of(method for task in tasks for method in task.methods.values())
        for _ in range(ATTEMPTS):
            try:
                with ExitStack() as stack:
                    client = self._client(stack)
                    check_cluster(client, software)
                    options = {"client": client, "scatter": [inputs]}
                    config = stack.enter_context(joblib.parallel_config("dask", **options))
                    # joblib would plan for the workers there now, though a queue starts more later.
                    config["backend"].effective_n_jobs = lambda _: CLUSTER_JOBS
                    for done in _in_parallel(
                        inputs, [*left.values()], CLUSTER_JOBS, None, software
                    ):
                        del left[done[0], frozenset(done[1])]
                        yield done
                return
            except (CancelledError, OSError) as error:
                cause = error
        raise InputError(f"the cluster lost its work {ATTEMPTS} times: {cause}")

    def _client(self, stack: ExitStack) -> Any:
        try:
            from distributed import Client
        except ImportError:
            raise InputError("a cluster needs dask: install lncsig's `cluster` extra") from None
        try:
            given = isinstance(self.cluster, Client)
            client = (
                self.cluster if given else stack.enter_context(Client(self.cluster, timeout=15))
            )
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach the cluster {self.cluster}: {error}") from None
        client.wait_for_workers(1)  # a batch queue may take its time to start one
        return client


def _affordable(samples: Samples) -> int:
    """How many fits stay, with the matrix as it was read, under four times that and a gigabyte."""
    used, read = samples.values.nbytes, 8 * len(samples) * len(samples.layer_genes("all_genes"))
    if used <= LARGE_MATRIX:
        return 2**16
    room = 3 * read + SPARE_MEMORY - (used if used < read else 0)  # fewer genes are a copy
    return int(room / (COPIES * used))


def _in_parallel(
    inputs: Inputs,
    tasks: list[Task],
    jobs: int,
    backend: str | None,
    software: Software | None = None,
) -> Iterator[Done]:
    if tasks:
        parallel = joblib.Parallel(jobs, backend, return_as="generator_unordered", batch_size=1)
        work, remote = joblib.delayed(_work), backend != "threading"
        yield from parallel(work(inputs, task, remote, software) for task in tasks)
