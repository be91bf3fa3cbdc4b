"""The Broad Institute's GCT matrices."""

import re

from attrs import evolve

from lncsig_core.data.ensembl import is_ensembl
from lncsig_core.data.reader import Contents, File, Reader
from lncsig_core.errors import InputError
from lncsig_core.readers.tables.delimited import Delimited
from lncsig_core.readers.tables.layout import numbers_by_label


class Gct(Reader):
    name = "GCT matrix"

    def recognises(self, file: File) -> bool:
        return len(file.head) > 2 and re.match(r'"?#1\.[23]\b', file.head[0]) is not None

    def read(self, file: File) -> Contents:
        sizes = [int(size) for size in re.findall(r"\d+", file.head[1])]
        if len(sizes) not in (2, 4):
            raise InputError("line 2 must give the numbers of genes and samples")
        # Version 1.3 adds the numbers of columns about genes and of rows about samples.
        genes, samples, about_genes, about_samples = (*sizes, 1, 0)[:4]
        table = Delimited(file.path, skip=2)
        table.skip += about_samples
        del table.preview[:about_samples]
        labels, values = table.columns[: about_genes + 1], table.columns[about_genes + 1 :]
        text, matrix = numbers_by_label(table, labels, values)
        contents = Contents(matrix)
        if about_genes and len(text) and is_ensembl(text.iloc[0, 0]):
            contents = Contents(
                matrix, annotation=text.iloc[:, :2].set_axis(["id", "symbol"], axis=1)
            )
        if matrix.shape != (genes, samples):
            note = f"line 2 promises {genes:,} genes in {samples:,} samples: is the file whole?"
            return evolve(contents, notes=(note,))
        return contents
