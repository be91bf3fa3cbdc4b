"""Telling tumours from normals, and choosing one of each for a patient."""

import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from attrs import frozen

from lncsig_core.data.arrays import Ints
from lncsig_core.readers.clinical import vocabulary
from lncsig_core.readers.clinical.table import Clinical
from lncsig_core.readers.patients import barcodes

RULE = "the patient has another sample that comes first: primary before others, then by name"
_NORMAL = re.compile(r"\b(normal|healthy|adjacent|non.?(tumou?r|cancer|malignant))", re.IGNORECASE)
_PRIMARY_CODES = (1, 3, 9)  # solid tumour, blood cancer, bone marrow


@frozen(order=True)
class Specimen:
    """A column of a matrix. Specimens sort in order of preference."""

    rank: int
    name: str
    row: int
    patient: str
    tissue: str  # tumour, normal or control


def _first_filled(clinical: Clinical, keys: Iterable[str], count: int) -> list[str]:
    columns = [column.text() for column in clinical.known(keys)]
    return [next((cells[i] for cells in columns if cells[i]), "") for i in range(count)]


def identify(samples: Sequence[str], clinical: Clinical) -> list[Specimen]:
    """Each sample's patient and tissue, from its barcode or else from the clinical table."""
    patients = _first_filled(clinical, vocabulary.PATIENT, len(samples))
    tissues = _first_filled(clinical, vocabulary.TISSUE, len(samples))
    # On two-colour arrays the tissue may be that of the reference, the same for all.
    mixed = not all(map(_NORMAL.search, tissues))
    found = []
    for row, (name, patient, tissue) in enumerate(zip(samples, patients, tissues, strict=True)):
        barcode = barcodes.parse(name)
        patient = barcode.patient if barcode else barcodes.patient_of(patient) or patient or name
        if barcode and (code := barcode.code) is not None:
            kind = "normal" if 10 <= code < 20 else "control" if 20 <= code < 40 else "tumour"
            rank = 0 if code in (*_PRIMARY_CODES, 11) else code
        else:
            kind = "normal" if mixed and not barcode and _NORMAL.search(tissue) else "tumour"
            rank = int("primary" not in tissue.casefold())
        found.append(Specimen(rank, name, row, patient, kind))
    return found


def one_each(
    specimens: Iterable[Specimen], drop: Callable[[list[str], str], None]
) -> list[Specimen]:
    """The preferred specimen of each patient, sorted by name."""
    chosen: dict[str, Specimen] = {}
    spare = [s.name for s in sorted(specimens) if chosen.setdefault(s.patient, s) is not s]
    drop(sorted(spare), RULE)
    return sorted(chosen.values(), key=lambda specimen: specimen.name)


def rows_of(specimens: Iterable[Specimen]) -> Ints:
    return np.array([specimen.row for specimen in specimens], dtype=np.int64)
