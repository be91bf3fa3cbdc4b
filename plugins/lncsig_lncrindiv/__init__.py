"""LncRIndiv: per-patient calls from the order of genes within a sample, with RankComp beside it."""

from collections.abc import Iterable
from pathlib import Path

from lncsig_core import Step, hookimpl
from lncsig_lncrindiv.accuracy import PairedConsistency, SpikeIn
from lncsig_lncrindiv.any_call import AnyCall, Called, CallScreen, ForwardC
from lncsig_lncrindiv.fixed_pairs import FixedPairs
from lncsig_lncrindiv.lncrindiv import LncRIndiv
from lncsig_lncrindiv.members import RankPairs
from lncsig_lncrindiv.rankcomp import RankComp
from lncsig_lncrindiv.reproducibility import PairReproducibility


@hookimpl
def lncsig_steps() -> list[type[Step]]:
    return [
        *(LncRIndiv, RankComp, FixedPairs),
        *(CallScreen, ForwardC, AnyCall, Called),
        *(RankPairs, SpikeIn, PairedConsistency, PairReproducibility),
    ]


@hookimpl
def lncsig_recipes() -> Iterable[Path]:
    return Path(__file__).with_name("recipes").glob("*.yaml")
