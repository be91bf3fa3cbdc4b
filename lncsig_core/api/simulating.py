"""`simulate`: two cohorts with known truth, in memory or as files."""

import os
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from attrs import frozen

from lncsig_core.errors import InputError, some
from lncsig_core.simulation.cohort import SimulatedCohort, draw_cohort
from lncsig_core.simulation.genome import Genome
from lncsig_core.simulation.settings import Simulate
from lncsig_core.spec.convert import build
from lncsig_core.spec.nodes import as_nodes
from lncsig_core.spec.recipes import proposed_recipes


@frozen(eq=False)
class Simulation:
    """A `discovery` cohort and a `validation` cohort, with the truth behind both.

    truth: for each lncRNA, whether it is planted, its log hazard ratio for one SD, its module.
    protein_map: the lncRNA that drives each protein.
    gene_sets: `PLANTED_PATHWAY`, whose mRNAs rise with risk, among random sets.
    """

    drawn: dict[str, SimulatedCohort]
    truth: pd.DataFrame
    protein_map: pd.DataFrame
    gene_sets: dict[str, list[str]]

    @property
    def cohorts(self) -> dict[str, dict[str, Any]]:
        """Ready to be a spec's `cohorts`."""
        return {name: cohort.source() for name, cohort in self.drawn.items()}

    @property
    def planted(self) -> list[str]:
        return list(self.truth.gene[self.truth.planted])

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write the files, and a spec that runs on them, whose path is returned."""
        root = Path(folder)
        tables = {"truth.tsv": self.truth, "protein_map.tsv": self.protein_map}
        cohorts: dict[str, dict[str, Any]] = {}
        for name, cohort in self.drawn.items():
            tables[f"{name}/clinical.tsv"] = cohort.clinical
            cohorts[name] = {"clinical": f"{name}/clinical.tsv"}
            for layer, matrix in cohort.matrices.items():
                tables[f"{name}/{layer}.tsv.gz"] = matrix.reset_index()
                cohorts[name][layer] = f"{name}/{layer}.tsv.gz"
            cohorts[name]["expression"] = {
                "path": cohorts[name]["expression"],
                "scale": cohort.scale,
            }
        spec = {"cohorts": cohorts, "covariates": ["age", "stage"], "methods": proposed_recipes()}
        sets = ("\t".join([name, "simulated", *genes]) for name, genes in self.gene_sets.items())
        texts = {
            "spec.yaml": yaml.safe_dump(spec, sort_keys=False),
            "gene_sets.gmt": "\n".join(sets) + "\n",
        }
        if taken := [name for name in (*tables, *texts) if (root / name).exists()]:
            raise InputError(f"{root}: it already holds {some(taken, 3)}; choose another folder")
        try:
            for name, table in tables.items():
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                packing = (
                    {"method": "gzip", "mtime": 0, "compresslevel": 1} if ".gz" in name else None
                )
                table.to_csv(root / name, sep="\t", index=False, compression=packing)
            for name, text in texts.items():
                (root / name).write_text(text, encoding="utf-8")
        except OSError as error:
            raise InputError(f"{root}: cannot write: {error.strerror}") from None
        return root / "spec.yaml"


def simulate(
    *, validation: int = 150, validation_platform: str = "array", **settings: Any
) -> Simulation:
    """Simulate a cohort, and `validation` more patients (0 for none) on another platform.

    The settings are those of a spec's `simulate`, such as `patients`, `genes`, `effect`, `seed`.
    """
    first: Simulate = build(Simulate, as_nodes(settings, "simulate"), "the settings")
    drawn = {"discovery": draw_cohort(first, "discovery")}
    if validation:
        changes = {"patients": validation, "platform": validation_platform, "normals": 0}
        second = build(Simulate, as_nodes(settings | changes, "validation"), "the settings")
        drawn["validation"] = draw_cohort(second, "validation")
    genome = Genome.draw(first)
    return Simulation(drawn, genome.truth(), genome.protein_map(), genome.gene_sets())
