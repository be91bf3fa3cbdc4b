"""What all kinds of step have in common."""

from abc import ABC
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar

import attrs
import pandas as pd

from lncsig_core.data.cohort import Cohort
from lncsig_core.steps.outputs import Chart


@attrs.frozen
class Step(ABC):
    """A frozen attrs class whose fields are its YAML parameters and whose docstring is its help.

    The docstring's first line is the summary; a line `name: text` documents a parameter.
    """

    kind: ClassVar[str]
    name: ClassVar[str]
    citation: ClassVar[str] = ""
    holds_gil: ClassVar[bool] = False  # true if its work is Python code, which threads cannot share

    @property
    def needs(self) -> frozenset[str]:
        """What the data must give: `normal`, `mrna`, `cnv`, `protein`, `covariates`, `counts`,
        or `comparable_genes` (any scale but standardized)."""
        return frozenset()

    @property
    def keeps_to(self) -> frozenset[str]:
        """Layers that the step does not need, but to whose patients it keeps where the training
        cohort has them, so as to be a fair comparator of a step that does."""
        return frozenset()

    def check(self, cohort: Cohort) -> str | None:
        """Before any fitting, raise `InputError` if the training cohort will not do.

        May return a caveat, which is shown beside every figure of the method.
        """
        return None

    def has_seen(self, cohort: Cohort) -> bool:
        """Whether the step holds something learned from this cohort, as a published signature
        does from its own study. Its figures there are `apparent`."""
        return False

    def charts(self, tables: Mapping[str, pd.DataFrame]) -> Iterable[Chart]:
        """Diagnostic figures of the tables that the step gave in the final fit, by table name."""
        return ()

    def describe(self) -> str:
        """What the step does with these parameters, as a sentence for a methods section."""
        settings = [
            f"{name} = {_phrase(value)}"
            for name, value in _settings(self).items()
            if value is not None and value is not False and value != ()
        ]
        summary = (type(self).__doc__ or self.name).strip().splitlines()[0].rstrip(".")
        return f"{summary} ({', '.join(settings)})." if settings else f"{summary}."

    @classmethod
    def example(cls, folder: Path) -> Mapping[str, Any]:
        """How the conformance checks should set the step up, written as in a spec's method.

        Override it if the step has required parameters, is slow by default, or must follow a
        transform. The checks' cohort has the genes `LNC001` to `LNC040`, of which the first is
        harmful; paths are relative to `folder`, where files may be written.
        """
        return {cls.kind: cls.name}

    def walk(self) -> Iterator["Step"]:
        """This step, then every step that it takes as a parameter."""
        yield self
        for value in attrs.astuple(self, recurse=False):
            for item in value if isinstance(value, tuple) else (value,):
                if isinstance(item, Step):
                    yield from item.walk()


def files_in(value: Any) -> Iterator[Path]:
    """The files that steps name, at any depth of their parameters."""
    if attrs.has(type(value)):
        value = attrs.astuple(value, recurse=False)
    elif isinstance(value, Mapping):
        value = tuple(value.values())
    if isinstance(value, Path):
        yield value
    elif isinstance(value, tuple | list):
        for item in value:
            yield from files_in(item)


def _settings(value: Any) -> dict[str, Any]:
    fields = attrs.fields(type(value))
    return {f.alias: getattr(value, f.name) for f in fields if f.name != "where"}


def _phrase(value: Any) -> str:
    if isinstance(value, Path):
        return value.name
    if isinstance(value, Mapping):
        return f"{len(value)} given"
    if isinstance(value, tuple):
        return (
            " then ".join(map(_phrase, value)) if isinstance(value[0], Step) else str(list(value))
        )
    return f"[{value.describe().rstrip('.')}]" if isinstance(value, Step) else str(value)


def plain(value: Any) -> Any:
    """Steps and other parts of a spec as they would be written in one, defaults included."""
    if attrs.has(type(value)):
        fields = _settings(value)
        return {value.name: plain(fields)} if isinstance(value, Step) else plain(fields)
    if isinstance(value, Mapping):
        return {name: plain(item) for name, item in value.items()}
    if isinstance(value, tuple | list):
        return [plain(item) for item in value]
    if isinstance(value, pd.DataFrame):
        return f"a DataFrame of {value.shape[0]} rows and {value.shape[1]} columns"
    return value if isinstance(value, bool | int | float | str | None) else str(value)
