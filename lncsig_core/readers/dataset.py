"""Reading a cohort's files into the data model."""

from pathlib import Path

import numpy as np
import pandas as pd

from lncsig_core.data.cohort import Cohort, Dataset, Outcome
from lncsig_core.data.ledger import Ledger
from lncsig_core.data.matrix import FileScale, Matrix
from lncsig_core.data.samples import Samples
from lncsig_core.errors import InputError, at, unknown
from lncsig_core.readers.sources import CohortSource, MatrixSource


def _table(path: Path | pd.DataFrame) -> pd.DataFrame:
    if isinstance(path, pd.DataFrame):
        return path.set_index("sample") if "sample" in path else path
    return pd.read_csv(path, sep="," if ".csv" in path.suffixes else "\t", index_col=0)


def _matrix(source: MatrixSource, scale: FileScale | None = None) -> Matrix:
    frame = _table(source.path).sort_index()
    values = frame.to_numpy(float).T
    if not (scale := source.scale or scale):
        if np.nanmin(values) < 0:
            scale = "standardized"
        elif (values % 1 == 0).all():
            scale = "counts"
        else:
            scale = "linear" if np.nanmax(values) > 30 else "log2"
    return Matrix(values, frame.columns, frame.index, scale)


def _samples(
    source: CohortSource, matrix: Matrix, table: pd.DataFrame, covariates: tuple[str, ...]
) -> Samples:
    layers = {"all_genes": matrix}
    patients = {name[:12]: name for name in matrix.samples if name.startswith("TCGA-")}
    for name in ("normal", "mrna", "cnv", "protein"):
        if given := getattr(source, name):
            layer = _matrix(given)
            rows = [patients.get(row[:12], row) for row in layer.samples]
            layers[name] = Matrix(layer.values, rows, layer.genes, layer.scale)
    for name in covariates:
        if name not in table:
            raise unknown("column", name, table.columns)
    size, summed = None, None
    if matrix.scale == "counts":
        if "library_size" in table:
            size = table["library_size"].to_numpy(float)
        else:
            size, summed = matrix.values.sum(axis=1), matrix.genes
    return Samples(matrix, table[list(covariates)], layers, size, summed)


def read_dataset(
    name: str,
    source: CohortSource,
    covariates: tuple[str, ...],
    ledger: Ledger,
    *,
    require_covariates: bool = True,
) -> Dataset:
    with at(source.where):
        if source.clinical is None:
            raise InputError("a clinical table is needed")
        matrix, table = _matrix(source.expression), _table(source.clinical.path)
        table = table.loc[table.index.intersection(matrix.samples).sort_values()]
        matrix = matrix.take(matrix.samples.get_indexer(table.index))
        wanted = tuple(c for c in covariates if require_covariates or c in table)
        samples = _samples(source, matrix, table, wanted)
        cohort = Cohort(samples, Outcome(table["time"], table["event"]), name, source.study)
        return Dataset(cohort, matrix.samples, table)


def match_genes(train: Dataset, other: Dataset, ledger: Ledger) -> Dataset:
    return other


def read_samples(
    source: CohortSource, covariates: tuple[str, ...], *, expected_scale: FileScale
) -> Samples:
    matrix = _matrix(source.expression, expected_scale)
    table = _table(source.clinical.path) if source.clinical else pd.DataFrame()
    return _samples(source, matrix, table.reindex(matrix.samples), covariates)
