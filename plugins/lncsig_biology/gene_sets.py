"""Gene sets in the names that a cohort uses."""

from pathlib import Path
from typing import Any, ClassVar

from attrs import field, frozen

from lncsig_biology.differential import PROBABILITY
from lncsig_biology.files import read_gene_sets
from lncsig_biology.layers import Biology, NothingToShow, naming, plain
from lncsig_core import Application, Cohort, Names, some


def matched_sets(
    path: Path, applied: Application, genes: Names
) -> tuple[dict[str, list[str]], str]:
    """Each set's genes among `genes`, and a sentence on how well the names matched."""
    sets, known = read_gene_sets(path), naming(applied, genes)
    names = dict.fromkeys(name for members in sets.values() for name in members)
    meant = {name: gene for name in names if (gene := known.get(plain(name)))}
    if not meant:
        raise NothingToShow(
            f"no gene of {path.name} ({some(list(names)[:3])}) is among the mRNAs "
            f"({some(genes[:3])}). Give the cohort an `annotation` that has both kinds of name."
        )
    note = f"{len(meant):,} of the {len(names):,} genes in {path.name} are measured."
    if len(meant) < len(names) / 2 and len(meant) < len(genes) / 10:
        note += " So few suggests that the names differ: give the cohort an `annotation`."
    found = {
        name: sorted({meant[m] for m in members if m in meant}) for name, members in sets.items()
    }
    return found, note


def sized(sets: dict[str, list[str]], size: tuple[int, int], note: str) -> dict[str, list[str]]:
    if kept := {name: genes for name, genes in sets.items() if size[0] <= len(genes) <= size[1]}:
        return kept
    raise NothingToShow(f"no gene set has {size[0]} to {size[1]} measured genes. {note}")


@frozen
class OnGeneSets(Biology):
    """An analysis of gene sets among the mRNAs.

    gene_sets: a GMT file. Its names are matched to the mRNAs' through the cohort's annotation.
    size: the fewest and the most measured genes of a set that is tested.
    fdr: the false discovery rate up to which a set is significant.
    """

    shorthand: ClassVar[str] = "gene_sets"
    gene_sets: Path
    size: tuple[int, int] = field(default=(10, 500))
    fdr: float = field(default=0.05, validator=PROBABILITY)

    @size.validator
    def _ordered(self, _: object, size: tuple[int, int]) -> None:
        if not 1 <= size[0] <= size[1]:
            raise ValueError("'size' must be the fewest genes, at least 1, and then the most")

    @classmethod
    def example(cls, folder: Path) -> dict[str, Any]:
        genes = [f"GENE{number:03}" for number in range(1, 41)]
        lines = ("\t".join([f"SET{i}", "", *genes[i : i + 15]]) for i in (0, 12, 25))
        (folder / "sets.gmt").write_text("\n".join(lines))
        return {cls.kind: {cls.name: "sets.gmt"}}

    @property
    def needs(self) -> frozenset[str]:
        return frozenset({"mrna"})

    def check(self, cohort: Cohort) -> None:
        read_gene_sets(self.gene_sets)
