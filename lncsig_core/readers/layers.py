"""A cohort's further matrices, with each row named after the patient's tumour sample."""

from collections.abc import Callable, Sequence

import numpy as np
from attrs import evolve

from lncsig_core.data.matrix import Matrix
from lncsig_core.errors import InputError, some
from lncsig_core.readers.patients import barcodes
from lncsig_core.readers.patients.choice import Specimen, one_each, rows_of

Drop = Callable[[list[str], str], None]


def _owners(specimens: Sequence[Specimen], tumours: Sequence[Specimen]) -> list[str | None]:
    """The tumour sample of each specimen's patient."""
    by_name = barcodes.find(
        [s.name for s in specimens], [t.name for t in tumours], by_patient=False
    )
    by_patient = barcodes.find([s.patient for s in specimens], [t.patient for t in tumours])
    rows = np.where(by_name >= 0, by_name, by_patient)
    return [tumours[row].name if row >= 0 else None for row in rows]


def _named(matrix: Matrix, specimens: Sequence[Specimen]) -> Matrix:
    """These specimens' rows under their patients' names, sorted by them."""
    ordered = sorted(specimens, key=lambda specimen: specimen.patient)
    return evolve(matrix.take(rows_of(ordered)), samples=[s.patient for s in ordered])


def tumour_layer(
    matrix: Matrix, specimens: Sequence[Specimen], tumours: Sequence[Specimen], drop: Drop
) -> Matrix:
    """One row for each patient who has one: the sample that gave the expression, if it is there."""
    names = [tumour.name for tumour in tumours]
    same = barcodes.find([s.name for s in specimens], names, by_patient=False) >= 0
    owned = [
        evolve(specimen, patient=owner, rank=-1 if is_same else specimen.rank)
        for specimen, owner, is_same in zip(
            specimens, _owners(specimens, tumours), same, strict=True
        )
        if owner and (is_same or specimen.tissue == "tumour")
    ]
    if not owned:
        raise InputError(
            f"no sample is in both this matrix ({some(matrix.samples, 3)}) "
            f"and the expression matrix ({some(names, 3)})"
        )
    used = {specimen.name for specimen in owned}
    drop(sorted(set(matrix.samples) - used), "not a tumour of one of the cohort's patients")
    return _named(matrix, one_each(owned, drop))


def normal_layer(
    matrix: Matrix, specimens: Sequence[Specimen], tumours: Sequence[Specimen], drop: Drop
) -> Matrix:
    """One row for each patient; a normal without a tumour keeps its own name."""
    owners = _owners(specimens, tumours)
    matched = [
        evolve(s, patient=owner) for s, owner in zip(specimens, owners, strict=True) if owner
    ]
    others = one_each([s for s, owner in zip(specimens, owners, strict=True) if not owner], drop)
    return _named(matrix, one_each(matched, drop) + [evolve(s, patient=s.name) for s in others])
