"""An ensemble of trees as plain arrays, so that it is saved without pickle."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from attrs import frozen

from lncsig_core import Floats, Ints, Model, Names, Samples, as_floats


@frozen(eq=False)
class Trees(Model):
    """The score is the sum of the leaves that a patient reaches. A leaf is its own child."""

    roots: Ints
    feature: Ints
    threshold: Floats
    left: Ints
    right: Ints
    value: Floats

    def __attrs_post_init__(self) -> None:
        self.check_lengths(self.value, self.feature, self.threshold, self.left, self.right)
        if (np.minimum(self.left, self.right) < np.arange(len(self.value))).any():
            raise ValueError("a node's children must not come before it")

    @classmethod
    def of(cls, trees: Sequence[Any], weight: float, names: Names) -> "Trees":
        """From scikit-learn's `tree_` objects, keeping only the features that they split on."""
        roots = np.cumsum([0, *(tree.node_count for tree in trees)])
        offset, nodes = np.repeat(roots[:-1], np.diff(roots)), np.arange(roots[-1])

        def joined(name: str) -> Any:
            return np.concatenate([getattr(tree, name) for tree in trees])

        leaf = joined("children_left") < 0
        used = np.unique(joined("feature")[~leaf])
        return cls(
            names[used],
            roots=roots[:-1],
            feature=np.searchsorted(used, joined("feature")),
            threshold=joined("threshold"),
            left=np.where(leaf, nodes, joined("children_left") + offset),
            right=np.where(leaf, nodes, joined("children_right") + offset),
            value=weight * joined("value")[:, 0, 0],
        )

    def score(self, samples: Samples) -> Floats:
        x = samples.values.astype(np.float32)  # the precision at which the trees were grown
        patients, node = np.arange(len(x))[:, None], np.tile(self.roots, (len(x), 1))
        while len(self.features):
            below = x[patients, self.feature[node]] <= self.threshold[node]
            node, before = np.where(below, self.left[node], self.right[node]), node
            if (node == before).all():
                break
        return as_floats(self.value[node].sum(axis=1))
