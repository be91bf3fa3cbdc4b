"""Where TCGA projects, GEO series and GENCODE releases are, and fetching them."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

from lncsig_core.data.reader import File
from lncsig_core.errors import InputError, at, unknown
from lncsig_core.readers.opening import read_contents
from lncsig_core.readers.patients.studies import PROJECTS
from lncsig_core.start.download import NotOnServer, download
from lncsig_core.start.init import PathLike, init

XENA = "https://gdc-hub.s3.us-east-1.amazonaws.com/download"
GEO = "https://ftp.ncbi.nlm.nih.gov/geo"
GEO_QUERY = "https://www.ncbi.nlm.nih.gov/geo/query/acc.cgi"
GENCODE = "https://ftp.ebi.ac.uk/pub/databases/gencode/Gencode_human"
GDC_GENCODE = "36"  # the release that the GDC counts reads against
VALUES = ("counts", "tpm", "fpkm", "fpkm-uq")

Get: TypeAlias = Callable[[str, str], Path]  # an address's folder or query, and the file's name


def _gencode(get: Get, release: str) -> list[Path]:
    return [get(f"{GENCODE}/release_{release}/", f"gencode.v{release}.annotation.gtf.gz")]


def _tcga(get: Get, project: str, values: str) -> list[Path]:
    if project.removeprefix("TCGA-") not in PROJECTS:
        raise unknown("TCGA project", project, [f"TCGA-{name}" for name in PROJECTS])
    if "htseq" in values:
        raise InputError("the GDC replaced its HTSeq files with STAR's. Use `--values counts`.")
    if values not in VALUES:
        raise unknown("kind of values", values, VALUES)
    parts = ("survival", "clinical", f"star_{values}")
    return [get(f"{XENA}/", f"{project}.{part}.tsv.gz") for part in parts] + _gencode(
        get, GDC_GENCODE
    )


def _geo_folder(accession: str) -> str:
    return re.sub(r"\d{1,3}$", "nnn", accession) + f"/{accession}"


def _geo(get: Get, name: str) -> list[Path]:
    series = name.partition("-")[0]
    try:
        path = get(f"{GEO}/series/{_geo_folder(series)}/matrix/", f"{name}_series_matrix.txt.gz")
    except NotOnServer as error:
        hint = (
            f"A series on several platforms has a file for each: name one, as in {series}-GPL570."
        )
        raise InputError(f"{error}. {hint}") from None
    with at(path):
        platform = read_contents(path, File(path))[1].platform
    if not (platform and re.fullmatch(r"GPL\d+", platform)):
        return [path]
    try:
        return [
            path,
            get(f"{GEO}/platforms/{_geo_folder(platform)}/annot/", f"{platform}.annot.gz"),
        ]
    except NotOnServer:  # GEO curates only the common platforms; the rest have the maker's table
        return [
            path,
            get(f"{GEO_QUERY}?targ=self&acc={platform}&form=text&view=data", f"{platform}.soft"),
        ]


def fetch(
    name: str,
    out: PathLike | None = None,
    *,
    values: str = "counts",
    mirror: str | None = None,
    quiet: bool = False,
) -> list[Path]:
    """Download `TCGA-LUAD`, `GSE50081` or `gencode-36` into `out`, by default a folder so named.

    Files that are already there are kept. For TCGA the last path is that of a spec.
    """
    folder, wanted = Path(name if out is None else out), name.upper()

    def get(address: str, file: str) -> Path:
        url = address + file if address.endswith("/") else address
        return download(url, folder / file, mirror=mirror, quiet=quiet)

    try:
        if wanted.startswith("TCGA-"):
            files, spec = _tcga(get, wanted, values), folder / "spec.yaml"
            return [*files, spec if spec.exists() else init(*files, out=spec)]
        if re.fullmatch(r"GSE\d+(-GPL\d+)?", wanted):
            return _geo(get, wanted)
        if release := re.fullmatch(r"GENCODE[-._]?V?(\d+)", wanted):
            return _gencode(get, release[1])
    except NotOnServer as error:
        raise InputError(str(error)) from None
    raise InputError(f"cannot fetch '{name}'. Names look like TCGA-LUAD, GSE50081 or gencode-36.")
