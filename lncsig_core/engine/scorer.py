"""A signature as users hold it: files or DataFrames in, a DataFrame out."""

import os
import warnings
from pathlib import Path
from typing import TypeAlias, cast

import numpy as np
import pandas as pd
from attrs import frozen

from lncsig_core.data.matrix import FileScale
from lncsig_core.data.samples import PATIENT_LAYERS, Samples
from lncsig_core.errors import InputError, at, some
from lncsig_core.readers.dataset import read_samples
from lncsig_core.readers.sources import CohortSource
from lncsig_core.registry.signature_file import read_signature, signature_text
from lncsig_core.spec.convert import build
from lncsig_core.spec.nodes import as_nodes
from lncsig_core.steps.library import NoLibrarySize
from lncsig_core.steps.signature import Signature
from lncsig_core.steps.stratify import group_labels

Data: TypeAlias = "str | os.PathLike[str] | pd.DataFrame | dict[str, object]"


class GapWarning(UserWarning):
    """Values were missing, and were filled in from training."""


@frozen(eq=False, repr=False)
class Scorer:
    signature: Signature
    method: str

    @property
    def genes(self) -> list[str]:
        return list(self.signature.genes)

    def score(
        self,
        expression: Data,
        *,
        clinical: "Data | None" = None,
        cnv: "Data | None" = None,
        protein: "Data | None" = None,
        annotation: "Data | None" = None,
        scale: FileScale | None = None,
        align: bool = False,
    ) -> pd.DataFrame:
        """The columns `sample`, `score` and `group`. Each patient is judged alone, unless `align`
        asks for the samples, as a cohort, to be brought onto the training scale."""
        signature = self.signature
        matrix = {"path": expression, "scale": scale} if scale else expression
        given = {"clinical": clinical, "cnv": cnv, "protein": protein, "annotation": annotation}
        source = build(CohortSource, as_nodes({"expression": matrix, **given}, ""), "the input")
        covariates = tuple(coding.name for coding in signature.codings)
        if covariates and clinical is None:
            raise InputError(f"the signature uses {some(covariates)}: give a clinical table")
        # A cohort that is to be aligned may be on any scale, which must then be told by itself.
        aligning = align and signature.alignment is not None
        expected = None if aligning else cast(FileScale, signature.scale)
        samples = read_samples(source, covariates, expected_scale=expected, genes=signature.genes)
        with at(expression if isinstance(expression, str | os.PathLike) else "expression"):
            samples = signature.named(samples)
            self._check_complete(samples)
            if not aligning:
                try:
                    samples = signature.on_training_scale(samples, each=True)
                except NoLibrarySize as error:
                    raise InputError(f"{error}. Give {_library_hint(signature)}") from None
                except InputError as error:
                    hint = ". Check --scale; for a cohort from another platform, use --align"
                    raise InputError(f"{error}{hint if signature.alignment else ''}") from None
            try:
                scores = signature.score(samples, align=align)
            except (ValueError, LookupError) as error:
                raise InputError(f"cannot be scored: {error}") from None
        groups = np.array(group_labels(signature.cutoffs.count))[scores.group]
        return pd.DataFrame({"sample": samples.ids, "score": scores.score, "group": groups})

    def _check_complete(self, samples: Samples) -> None:
        for layer in sorted(self.signature.needs.intersection(PATIENT_LAYERS)):
            if len(lacking := samples.ids[~samples.covered_by([layer])]):
                raise InputError(f"the signature needs {layer} (--{layer}) for {some(lacking)}")
        gaps = np.isnan(samples.expression.select(self.signature.genes).values)
        if gaps.size and (blank := gaps.all(axis=1)).any():
            raise InputError(f"no gene of the signature has a value in {some(samples.ids[blank])}")
        filled = list(self.signature.genes[gaps.any(axis=0)])
        if filled and any(mapping.takes_gaps for mapping in self.signature.mappings[1:2]):
            warnings.warn(f"gaps in {some(filled)} are left out of the calls", GapWarning, 3)
            filled = []
        filled += [
            c.name for c in self.signature.codings if c.unknown(samples.covariates[c.name]).any()
        ]
        if filled:
            warnings.warn(f"gaps in {some(filled)} are filled from training", GapWarning, 3)

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_text(signature_text(self.signature, self.method), encoding="utf-8")

    def __repr__(self) -> str:
        return f"<signature '{self.method}' of {len(self.genes)} genes: {some(self.genes, 5)}>"


def _library_hint(signature: Signature) -> str:
    if signature.summed_over is None:
        return "each sample's total reads as library_size in --clinical"
    return f"all {len(signature.summed_over):,} genes, or their sum as library_size in --clinical"


def load_signature(path: str | os.PathLike[str]) -> Scorer:
    """Open a file that `lncsig run` wrote to `signatures/`."""
    return Scorer(*read_signature(Path(path)))
