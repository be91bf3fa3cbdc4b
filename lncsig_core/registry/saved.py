"""A saved signature as an entry in a comparison."""

from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from attrs import frozen

from lncsig_core.data.cohort import Cohort
from lncsig_core.data.samples import PATIENT_LAYERS
from lncsig_core.errors import InputError, at
from lncsig_core.registry.signature_file import read_signature
from lncsig_core.steps.context import Context
from lncsig_core.steps.fit import Fit, Model
from lncsig_core.steps.learning import digests
from lncsig_core.steps.signature import Signature


@frozen
class Saved(Fit):
    """Use a signature that lncsig saved, unchanged: its scaling, weights and cut-offs.

    It stands for the whole chain. A cohort on another scale is aligned with it, and one that
    shares patients with its training cohort is apparent.

    path: the signature file.
    """

    name = "saved"
    shorthand: ClassVar[str] = "path"
    path: Path | None = None

    @classmethod
    def example(cls, folder: Path) -> dict[str, Any]:
        return {"fit": {"saved": "signature.json"}}

    @cached_property
    def ready_made(self) -> Signature:
        if self.path is None:
            raise InputError("give the signature file, as in `saved: signatures/mine.json`")
        return read_signature(self.path)[0]

    @property
    def needs(self) -> frozenset[str]:
        return self.ready_made.needs.intersection(PATIENT_LAYERS) if self.path else frozenset()

    def check(self, cohort: Cohort) -> str | None:
        signature = self.ready_made
        with at("among the genes that every cohort measures"):
            named = signature.named(cohort.samples)
        samples, aligned = signature.prepared(named)
        signature.features(samples.take(samples.covered_by(self.needs)), align=aligned)
        return None

    def has_seen(self, cohort: Cohort) -> bool:
        return not set(self.ready_made.trained_on).isdisjoint(digests(cohort.patients))

    def fit(self, cohort: Cohort, context: Context) -> Model:
        raise InputError("a saved signature is a whole method, and cannot be part of another")
