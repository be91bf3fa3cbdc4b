"""What all kinds of step have in common."""

from abc import ABC
from collections.abc import Iterable, Iterator, Mapping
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
            for name, value in attrs.asdict(self, recurse=False).items()
            if value not in (None, False, ())
        ]
        summary = (type(self).__doc__ or self.name).strip().splitlines()[0].rstrip(".")
        return f"{summary} ({', '.join(settings)})." if settings else f"{summary}."

    def walk(self) -> Iterator["Step"]:
        """This step, then every step that it takes as a parameter."""
        yield self
        for value in attrs.astuple(self, recurse=False):
            for item in value if isinstance(value, tuple) else (value,):
                if isinstance(item, Step):
                    yield from item.walk()


def _phrase(value: Any) -> str:
    if isinstance(value, tuple):
        return (
            " then ".join(map(_phrase, value)) if isinstance(value[0], Step) else str(list(value))
        )
    return f"[{value.describe().rstrip('.')}]" if isinstance(value, Step) else str(value)
