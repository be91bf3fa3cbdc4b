"""The GDC's count files: one for each sample, named by a sample sheet."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
from attrs import evolve

from lncsig_core.data.reader import Contents, File, Reader
from lncsig_core.errors import InputError, at, some, unknown
from lncsig_core.readers.formats.plain import head_matches, open_table
from lncsig_core.readers.sources import sample_sheets
from lncsig_core.readers.tables.cells import key
from lncsig_core.readers.tables.delimited import Delimited
from lncsig_core.readers.tables.files import first_lines
from lncsig_core.readers.tables.layout import numbers_by_label
from lncsig_core.readers.tables.limits import within


def _sample(path: Path) -> list[str]:
    return [path.name.partition(".")[0] or path.name]


class StarCounts(Reader):
    name = "GDC STAR counts"

    def recognises(self, file: File) -> bool:
        return head_matches(file, r"\bstranded.(first|second)\b")

    def read(self, file: File) -> Contents:
        table, column = Delimited(file.path), (file.column or "unstranded").casefold()
        names, positions = list(map(key, table.header)), []
        for name in ("gene_id", "gene_name", "gene_type", column):
            if key(name) not in names:
                raise unknown("column", name, table.header)
            positions.append(names.index(key(name)))
        text, matrix = numbers_by_label(table, positions[:3], positions[3:])
        return Contents(
            matrix.set_axis(_sample(file.path), axis=1),
            annotation=text[text.iloc[:, 2] != ""],
            scale="linear" if re.match("tpm|fpkm", column) else "counts",
        )


class HtseqCounts(Reader):
    """Two columns without a header: counts, or the FPKM made from them."""

    name = "GDC HTSeq file"

    def recognises(self, file: File) -> bool:
        return head_matches(file, r"^ENS\w+(\.\d+)?\t[\d.e+-]+\t?$", lines=1)

    def read(self, file: File) -> Contents:
        table = Delimited(file.path)
        table.header, table.skip = ["gene", *_sample(file.path), *table.header[2:]], 0
        matrix = numbers_by_label(table, [0], [1])[1]
        return Contents(matrix, scale="linear" if (matrix % 1).any(axis=None) else "counts")


def _read_sheet(file: File) -> pd.DataFrame:
    found = [file.sample_sheet] if file.sample_sheet else sample_sheets(file.path)
    if len(found) != 1:
        raise InputError(
            "a folder of GDC files needs its sample sheet, and "
            f"{f'there are several ({some(found)})' if found else 'none is in it or beside it'}. "
            "Name it with `sample_sheet:`."
        )
    with at(found[0]):
        sheet = open_table(File(found[0])).text()
        for name in ("File Name", "Sample ID"):
            if list(map(key, sheet.columns)).count(key(name)) != 1:
                raise InputError(f"one column must be named '{name}', among {some(sheet.columns)}")
    # A file made from pooled samples lists each of them.
    return sheet.map(lambda cell: cell.partition(",")[0]).astype(object)


class GdcFolder(Reader):
    name = "folder of GDC files"

    def recognises(self, file: File) -> bool:
        return file.path.is_dir()

    def read(self, file: File) -> Contents:
        sheet = _read_sheet(file)
        keyed = sheet.rename(columns=key).sort_values("filename")
        present = {
            p.name.removesuffix(".gz"): p for p in sorted(file.path.rglob("*")) if p.is_file()
        }
        chosen: dict[str, tuple[int, Reader, File]] = {}
        left_out = {}
        for line, name, sample in keyed[["filename", "sampleid"]].itertuples():
            if not (path := present.get(name.removesuffix(".gz"))):
                left_out[f"{sample} ({name})"] = "the sample sheet lists a file that is absent"
                continue
            with at(path):
                one = evolve(file, path=path, head=first_lines(path))
            reader = next((r for r in (StarCounts(), HtseqCounts()) if r.recognises(one)), None)
            if reader is None:
                left_out[f"{sample} ({name})"] = "not a STAR or HTSeq file"
            elif chosen.setdefault(sample, (line, reader, one))[0] != line:
                left_out[f"{sample} ({name})"] = "the sample has another file, earlier by name"
        if not chosen:
            raise InputError("none of the sample sheet's count files is in this folder")

        first, values = None, np.empty((0, 0))
        for row, (_, its_reader, one) in enumerate(chosen.values()):
            with at(one.path):
                contents = its_reader.read(one)
                assert contents.matrix is not None
                if first is None:
                    first, genes = contents, contents.matrix.index
                    within("cells in a matrix", len(chosen) * len(genes))
                    values = np.empty((len(chosen), len(genes)))
                if contents.scale != first.scale or not genes.equals(contents.matrix.index):
                    raise InputError(
                        "its genes or its unit differ from the other files'. "
                        "It is cut short, or comes from another workflow or release."
                    )
                values[row] = contents.matrix.iloc[:, 0]
        assert first is not None
        return evolve(
            first,
            matrix=pd.DataFrame(values.T, index=genes, columns=list(chosen), copy=False),
            clinical=sheet.loc[[line for line, _, _ in chosen.values()]],
            left_out=left_out,
        )
