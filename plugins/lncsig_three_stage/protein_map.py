"""A user's table of which proteins each lncRNA acts on."""

from pathlib import Path

from lncsig_core import InputError, Samples, read_rows


def read_targets(path: Path, samples: Samples) -> set[tuple[str, str]]:
    """The (lncRNA, protein) rows that the samples measure. A header drops out as unknown."""
    proteins, targets = samples.layer_genes("protein"), set()
    for line, cells in read_rows(path):
        if len(cells) < 2:
            raise InputError(f"{path}, line {line}: a row is a lncRNA, then a protein")
        if (gene := samples.find(cells[0])) and cells[1] in proteins:
            targets.add((gene, cells[1]))
    return targets
