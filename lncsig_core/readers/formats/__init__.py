"""The built-in file formats."""

from lncsig_core.data.reader import Reader
from lncsig_core.readers.formats.gct import Gct
from lncsig_core.readers.formats.gdc_clinical import GdcClinical
from lncsig_core.readers.formats.gdc_counts import GdcFolder, HtseqCounts, StarCounts
from lncsig_core.readers.formats.geo import GeoPlatform, GeoSeries
from lncsig_core.readers.formats.gtf import Gtf
from lncsig_core.readers.formats.plain import PORTALS, Plain
from lncsig_core.registry.hooks import hookimpl


@hookimpl
def lncsig_readers() -> list[Reader]:
    gdc = [GdcFolder(), StarCounts(), HtseqCounts(), GdcClinical()]
    return [*gdc, GeoSeries(), GeoPlatform(), Gct(), Gtf(), *PORTALS, Plain()]
