"""Which tumours enter survival analysis."""

import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from lncsig_core.data.matrix import Matrix
from lncsig_core.errors import InputError, some
from lncsig_core.readers.clinical.outcomes import FollowUp
from lncsig_core.readers.clinical.table import Clinical
from lncsig_core.readers.cohort_files import CohortFiles
from lncsig_core.readers.matrices.scale import FEW_GENES
from lncsig_core.readers.patients import barcodes
from lncsig_core.readers.patients.choice import Specimen, one_each, rows_of


class CopyWarning(UserWarning):
    """One sample under two names can be trained on and held out at once."""


def _copies(matrix: Matrix, tumours: Sequence[Specimen]) -> Iterator[str]:
    """Pairs of samples with the same values, where the genes are too many for chance."""
    alike: dict[bytes, list[Specimen]] = defaultdict(list)
    for tumour in tumours if len(matrix.genes) >= FEW_GENES else ():
        values = matrix.values[tumour.row]
        earlier = alike[values[:: len(values) // FEW_GENES].tobytes()]
        same = (s for s in earlier if np.array_equal(values, matrix.values[s.row], equal_nan=True))
        if original := next(same, None):
            yield f"{original.name} and {tumour.name}"
        else:
            earlier.append(tumour)


def enrol(
    files: CohortFiles,
    matrix: Matrix,
    specimens: Sequence[Specimen],
    clinical: Clinical,
    follow_up: FollowUp,
) -> list[Specimen]:
    """One tumour for each patient with an outcome. Everyone else goes to the ledger."""
    listed, usable = clinical.columns[0].rows >= 0, follow_up.usable
    tumours = [specimen for specimen in specimens if specimen.tissue == "tumour"]
    measured = [s for s in tumours if not all(map(np.isnan, matrix.values[s.row]))]
    files.drop()(
        sorted(s.name for s in specimens if s.tissue == "control"), "a control, not tissue"
    )
    files.drop()(sorted(s.name for s in set(tumours) - set(measured)), "no expression values")
    # A sample with an outcome stands for its patient before any without one.
    with_outcome = {specimen.patient for specimen in measured if usable[specimen.row]}
    spare = {s for s in measured if s.patient in with_outcome and not usable[s.row]}
    files.drop()(sorted(s.name for s in spare), "no outcome, unlike the patient's other sample")
    chosen = one_each(set(measured) - spare, files.drop())

    faults = defaultdict(list)
    for specimen in chosen:
        if not usable[row := specimen.row]:
            fault = follow_up.fault(row) if listed[row] else "not in the clinical table"
            faults[fault].append(specimen.name)
    ids = clinical.columns[0].ids
    linked = set(ids.iloc[clinical.columns[0].rows[listed]]) - {
        ids.iloc[clinical.columns[0].rows[s.row]] for s in specimens if barcodes.parse(s.name)
    }
    absent = {barcodes.patient_of(name) or name for name in set(ids) - linked - {""}}
    faults["no tumour in the expression matrix"] += absent - {s.patient for s in tumours}
    for fault, names in sorted(faults.items()):
        files.ledger.add(files.name, "patient", sorted(names), "dropped", fault)

    enrolled = [specimen for specimen in chosen if usable[specimen.row]]
    if not enrolled:
        found = "; ".join(f"{len(names)}: {fault}" for fault, names in faults.items() if names)
        raise InputError(f"no tumour has a status and a positive time ({found or 'no tumours'})")
    if not follow_up.status[rows_of(enrolled)].any():
        raise InputError(
            f"none of the {len(enrolled)} patients has an event, with {follow_up.reading}"
        )
    # Which of the two outcomes is the true one cannot be told, so neither is dropped.
    if copies := some(_copies(matrix, enrolled), 3):
        files.reading.append(f"copies: {copies} have the same values; remove one of each pair")
        warnings.warn(f"{files.name}: {files.reading[-1]}", CopyWarning, stacklevel=2)
    return enrolled
