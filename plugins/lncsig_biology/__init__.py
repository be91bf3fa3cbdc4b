"""What a signature's genes may do: expression, partners, pathways and copy number."""

from lncsig_biology.cerna import Cerna
from lncsig_biology.coexpression import Coexpression
from lncsig_biology.copy_number import CopyNumber
from lncsig_biology.differential import DifferentialExpression
from lncsig_biology.expression import MemberExpression, TumourNormal
from lncsig_biology.gsea import Gsea
from lncsig_biology.over_representation import OverRepresentation
from lncsig_core import Step, hookimpl


@hookimpl
def lncsig_steps() -> list[type[Step]]:
    return [
        TumourNormal,
        MemberExpression,
        DifferentialExpression,
        Coexpression,
        OverRepresentation,
        Gsea,
        CopyNumber,
        Cerna,
    ]
