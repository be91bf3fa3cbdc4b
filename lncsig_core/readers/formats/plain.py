"""Plain tables, and the portals whose files are plain tables with familiar headers."""

import re
from functools import lru_cache

from attrs import evolve, frozen

from lncsig_core.data.reader import Contents, File, Reader, Role
from lncsig_core.readers.tables.delimited import Delimited
from lncsig_core.readers.tables.files import container
from lncsig_core.readers.tables.layout import interpret
from lncsig_core.readers.tables.stored import Sheet, read_parquet
from lncsig_core.readers.tables.table import Table


def open_table(file: File) -> Table:
    match container(file.path):
        case "workbook":
            return Sheet(file.path, file.sheet)
        case "parquet":
            return read_parquet(file.path)
        case _:
            return Delimited(file.path)


def head_matches(file: File, pattern: str, lines: int = 10) -> bool:
    """Whether one of the first lines matches, whatever its case, quotes and delimiter."""
    return any(re.search(pattern, _tabbed(line), re.IGNORECASE) for line in file.head[:lines])


@lru_cache(maxsize=10)
def _tabbed(line: str) -> str:
    return re.sub(r" *[;,\t] *", "\t", line[:10_000]).replace('"', "")


class Plain(Reader):
    """CSV, TSV, xlsx or Parquet."""

    name = "table"
    general = True

    def recognises(self, file: File) -> bool:
        return file.path.is_file()

    def read(self, file: File) -> Contents:
        return interpret(open_table(file), file)


@frozen
class Portal(Reader):
    """A plain table whose header tells where it came from and what it holds."""

    name: str
    role: Role
    header: str
    general = True

    def recognises(self, file: File) -> bool:
        return file.role in (None, self.role) and head_matches(file, self.header)

    def read(self, file: File) -> Contents:
        return interpret(open_table(file), evolve(file, role=self.role))


PORTALS = (
    Portal("Xena probe map", "annotation", r"^#?id\tgene\tchrom\tchromStart"),
    Portal("Xena clinical table", "clinical", r"\t_PATIENT(\t|$)|\.(demographic|diagnoses)\t"),
    Portal("GDC sample sheet", "clinical", r"^File ID\tFile Name\t"),
    Portal("cBioPortal clinical table", "clinical", r"^#(Patient|Sample) Identifier\t"),
    Portal("cBioPortal matrix", "matrix", r"^(Hugo_Symbol|Entrez_Gene_Id)\t"),
    Portal("CGGA clinical table", "clinical", r"^CGGA_ID\t"),
    Portal("TANRIC matrix", "matrix", r"^Gene_ID\t\S*(Tumor|Normal)-TCGA"),
    Portal("GISTIC table", "matrix", r"^Gene Symbol\t(Locus ID|Gene ID)\tCytoband"),
)
