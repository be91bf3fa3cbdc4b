"""scikit-survival's learners as fit steps. `estimator` makes any method a scikit-learn one."""

from lncsig_core import Step, hookimpl
from lncsig_sksurv.learners import Boosting, Forest, Svm


@hookimpl
def lncsig_steps() -> list[type[Step]]:
    return [Forest, Boosting, Svm]
