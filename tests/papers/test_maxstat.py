import numpy as np
import pytest

from lncsig_core import Outcome
from lncsig_cutoffs import Maxstat
from step_cases import drawn, recorded, stored

R = stored("roc")
OUTCOME = Outcome(R["exact"], R["event"])


@pytest.mark.parametrize("case", R["maxstat"], ids=lambda case: case["min_share"])
def test_maxstat_matches_r(case):
    cutoffs, record = recorded(Maxstat(case["min_share"]), np.array(R["score"]), OUTCOME)
    assert cutoffs.values == [case["cutoff"]]
    assert list(record.tables["cuts"].statistic) == pytest.approx(case["statistics"])
    assert record.tables[""].p_corrected[0] == pytest.approx(case["p"])


def test_only_the_corrected_p_holds_its_level_on_noise():
    x, time, event = drawn(0, 120, 300)
    x -= x.mean(axis=1, keepdims=True)
    tables = [recorded(Maxstat(), score, Outcome(time, event))[1].tables[""] for score in x.T]
    assert 0.005 < np.mean([table.p_corrected[0] < 0.05 for table in tables]) < 0.07
    assert np.mean([table.p_uncorrected[0] < 0.05 for table in tables]) > 0.3


def test_no_group_is_smaller_than_allowed():
    cutoffs, _ = recorded(Maxstat(0.25), -OUTCOME.time, OUTCOME)
    assert 20 <= cutoffs.groups(-OUTCOME.time).sum() <= 60
    _, record = recorded(Maxstat(), 1.0 * (np.arange(80) == 0), OUTCOME)
    assert "cut at the median" in record.notes[0]
