"""The spec's `cohorts`: files, or data that lncsig makes or that come with its libraries."""

from typing import Any, Literal

from attrs import field, frozen

from lncsig_core.readers.sources import CohortSource
from lncsig_core.simulation.cohort import draw_cohort
from lncsig_core.simulation.examples import breast_cancer
from lncsig_core.simulation.settings import Simulate
from lncsig_core.spec.convert import build, convert, entries_of
from lncsig_core.spec.nodes import Node, as_nodes


@frozen(eq=False)
class EmbeddedSource(CohortSource):
    """A cohort's files; or else `simulate` or `example`, which stand in for them.

    simulate: the settings of a simulated cohort. Cohorts with equal settings, apart from
        `patients`, `normals` and `platform`, share their genes and their truth.
    example: a real cohort that is installed with scikit-survival.
    """

    simulate: Simulate | None = field(default=None, kw_only=True)
    example: Literal["breast-cancer"] | None = field(default=None, kw_only=True)


class Cohorts(dict[str, CohortSource]):
    @classmethod
    def from_node(cls, node: Node) -> "Cohorts":
        entries = entries_of(node, "'cohorts'")
        return cls({name: _source(name, entry) for name, entry in entries.items()})


def _source(name: str, node: Node) -> CohortSource:
    label = f"cohort '{name}'"
    given = entries_of(node, label)
    made: dict[str, Any] = {}
    if "simulate" in given:
        settings = build(Simulate, given["simulate"], "'simulate'")
        made = draw_cohort(settings, name).source() | {"simulate": settings}
    elif "example" in given:
        convert(given["example"], Literal["breast-cancer"], "'example'")
        made = breast_cancer()
    whole = Node(as_nodes(made, node.where).value | given, node.where, node.folder)
    source: CohortSource = build(EmbeddedSource, whole, label)
    return source
