"""The GDC's clinical.tsv and follow_up.tsv, which have several rows for each patient."""

import numpy as np
import pandas as pd

from lncsig_core.data.reader import Contents, File, Reader
from lncsig_core.errors import at
from lncsig_core.readers.clinical.vocabulary import DAYS_TO_CONTACT
from lncsig_core.readers.formats.plain import head_matches, open_table
from lncsig_core.readers.tables.cells import is_gap, key, to_number
from lncsig_core.readers.tables.stored import as_text

_PATIENT = ("case_submitter_id", "cases.submitter_id")


def _days(cells: pd.Series) -> pd.Series:
    days = {}
    for line, cell in cells.dropna().items():
        with at(f"line {line}, column '{cells.name}'"):
            days[line] = to_number(cell)
    return pd.Series(days, index=cells.index, dtype=float)


class GdcClinical(Reader):
    name = "GDC clinical table"

    def recognises(self, file: File) -> bool:
        return head_matches(file, r"(^|\t)(case_id\tcase_submitter_id|cases\.submitter_id)(\t|$)")

    def read(self, file: File) -> Contents:
        table = open_table(file).text()
        table = table.mask(table.map(is_gap)).dropna(axis=1, how="all")
        table = table.loc[:, ~table.columns.duplicated()]  # the GDC repeats some names
        named = next((name for name in table if name.casefold() in _PATIENT), None)
        if named is None:
            return Contents(clinical=table.fillna(""))
        patients = table.pop(named)
        table = table[[name for name in table if key(name) not in ("submitterid", "caseid")]]
        latest = {
            name: _days(table[name]).groupby(patients).max().map(as_text)
            for name in table
            if key(name) in DAYS_TO_CONTACT
        }
        # Other diagnoses are earlier cancers and recurrences, with stages of their own.
        for flag in [name for name in table if key(name) == "diagnosisisprimarydisease"]:
            primary = table[flag].fillna("").map(str.casefold) == "true"
            other = ~primary & primary.groupby(patients).transform("any").eq(True)
            table = table.mask(pd.DataFrame(dict.fromkeys(table.columns, other)), np.nan)
        lines = patients.index.to_series().groupby(patients).first()
        table = table.groupby(patients).first().assign(**latest).astype(object).fillna("")
        table.insert(0, "case_submitter_id", table.index)
        return Contents(clinical=table.set_axis(pd.Index(lines, name=patients.index.name)))
