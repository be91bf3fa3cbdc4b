"""Write the small files that the papers' specs analyse their simulated cohorts with.

The gene sets are the simulator's. Positions, regions, miRNAs and edges are invented to fit its
planted genes. Run `python make_inputs.py` after a change to the simulator.
"""

from pathlib import Path

import numpy as np
import pandas as pd

import lncsig_core

HERE = Path(__file__).parent


def simulated(genes: int) -> tuple[list[str], list[str], pd.Series]:
    """Write the gene sets of a genome of this size; give its planted genes, pathway and effects."""
    drawn = lncsig_core.simulate(genes=genes, patients=20, validation=0)
    lines = ("\t".join([name, "simulated", *members]) for name, members in drawn.gene_sets.items())
    (HERE / f"gene-sets-{genes}.gmt").write_text("\n".join(lines) + "\n")
    effect = drawn.truth.set_index("gene")["effect"]
    return drawn.planted, drawn.gene_sets["PLANTED_PATHWAY"], effect


def write(name: str, rows: list[tuple[object, ...]], *columns: str) -> None:
    pd.DataFrame(rows, columns=columns).to_csv(HERE / name, sep="\t", index=False)


def main() -> None:
    rng = np.random.default_rng(1)
    simulated(2000)

    planted, pathway, _ = simulated(1000)
    starts = rng.integers(1, 5000, len(planted) + len(pathway)) * 10_000
    loci = [
        (gene, 1 + i % 3, start, start + 5000)
        for i, (gene, start) in enumerate(zip([*planted, *pathway], starts, strict=True))
    ]
    write("positions-1000.tsv", loci, "symbol", "chrom", "start", "end")

    planted, pathway, effect = simulated(1310)
    changes = [(gene, "gain" if effect[gene] > 0 else "loss") for gene in planted]
    write("regions-1310.tsv", changes, "gene", "type")
    edges = [(gene, f"NEIGHBOUR{i // 3 + 1}") for i, gene in enumerate(pathway)]
    write("edges-1310.tsv", edges, "source", "target")
    bound = {gene: rng.choice(120, 6, replace=False) for gene in [*planted, *pathway]}
    for gene, partner in zip(planted, pathway, strict=False):
        bound[partner] = np.union1d(bound[partner][:2], bound[gene][:5])
    pairs = [(f"miR-{number + 1}", gene) for gene, numbers in bound.items() for number in numbers]
    write("mirna-targets-1310.tsv", pairs, "mirna", "gene")


if __name__ == "__main__":
    main()
