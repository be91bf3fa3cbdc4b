"""Gene annotations from GENCODE or Ensembl."""

import re

import pandas as pd

from lncsig_core.data.reader import Contents, File, Reader
from lncsig_core.errors import InputError
from lncsig_core.readers.tables.files import open_lines

_RECORD = re.compile(r"([^\t]+\t){3}\d+\t\d+\t([^\t]+\t){3}.*gene_id")
_ATTRIBUTE = re.compile(r'\b(gene_id|gene_name|gene_type|gene_biotype)[ =]"?([^";\n]+)')


class Gtf(Reader):
    name = "GTF"

    def recognises(self, file: File) -> bool:
        return any(map(_RECORD.match, file.head))

    def read(self, file: File) -> Contents:
        genes = []
        with open_lines(file.path) as lines:
            for number, line in enumerate(lines, 1):
                if "\tgene\t" not in line or line.startswith("#"):
                    continue
                if not _RECORD.match(line):
                    raise InputError(f"line {number} is not a GTF record of nine fields")
                chrom, _, _, start, end, _, strand, _, rest = line.split("\t", 8)
                place = {"chrom": chrom, "start": start, "end": end, "strand": strand}
                genes.append(dict(_ATTRIBUTE.findall(rest)) | place)
        if not genes:
            raise InputError("the GTF has no `gene` records. GENCODE's and Ensembl's have them.")
        return Contents(annotation=pd.DataFrame(genes, dtype=object))
