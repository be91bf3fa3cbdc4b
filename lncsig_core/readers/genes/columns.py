"""The names that columns about genes go by."""

import pandas as pd

from lncsig_core.data.ensembl import is_ensembl
from lncsig_core.readers.tables.cells import key

_NAMES = {
    "id": "ensemblid ensemblgeneid genestableid geneid ensembl id",
    "symbol": "symbol genesymbol genename hugosymbol hgncsymbol externalgenename gene name",
    "biotype": "biotype genetype genebiotype",
    "chrom": "chrom chr chromosome chromosomename chromosomescaffoldname seqname seqnames",
    "start": "start chromstart startposition genestartbp",
    "end": "end chromend endposition geneendbp",
    "strand": "strand",
    "entrez": "entrez entrezid entrezgeneid locusid",
}
_OTHERS = "description cytoband length genelength idref probe probeid probesetid"
ABOUT_GENES = frozenset(" ".join([*_NAMES.values(), _OTHERS]).split())


def as_annotation(table: pd.DataFrame) -> pd.DataFrame:
    """The table's columns about genes, under our names. Other symbols are `symbol_...`."""
    given = {key(str(name)): cells for name, cells in reversed(list(table.items()))}
    # Whatever it is called, the column of Ensembl ids is the id.
    ids = [k for k, cells in given.items() if is_ensembl(str(next(iter(cells), "")))]
    found = {"id": given.pop(ids[-1])} if ids else {}
    for ours, theirs in _NAMES.items():
        if ours not in found and (name := next((n for n in theirs.split() if n in given), None)):
            found[ours] = given.pop(name)
    found |= {f"symbol_{name}": cells for name, cells in given.items() if "symbol" in name}
    return pd.DataFrame(found, index=table.index)
