import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logsumexp

from lncsig_core import kernels
from lncsig_core.kernels import Flag

seeds, tie_rules = st.integers(0, 10**6), st.sampled_from(["efron", "breslow"])


def by_definition(eta, time, event, ties):
    total = 0.0
    for moment in np.unique(time[event]):
        died, at_risk = event & (time == moment), time >= moment
        for k in range(died.sum()):
            weight = 1 - died * k / died.sum() * (ties == "efron")
            total += eta[died][k] - logsumexp(eta[at_risk], b=weight[at_risk])
    return total


@pytest.mark.parametrize("case", range(4))
@pytest.mark.parametrize("model", ["fit", "offset"])
def test_fit_matches_r(r, case, model):
    case = r.cox[case]
    x, offset = (r.x[:, :7], None) if model == "fit" else (r.x[:, :3], r.shift)
    strata = r.site if case["stratified"] else None
    fit = kernels.cox_fit(x, *r.outcome, ties=case["ties"], strata=strata, offset=offset)
    assert fit.ok
    for name in ("beta", "covariance", "wald_p", "lr_p", "aic"):
        assert_allclose(getattr(fit, name), case[model][name], rtol=1e-7, err_msg=name)
    assert_allclose([fit.null_loglik, fit.loglik], case[model]["loglik"], rtol=1e-10)


@pytest.mark.parametrize("case", range(4))
@pytest.mark.parametrize("model", ["alone", "adjusted"])
def test_screen_matches_r(r, case, model):
    case = r.cox[case]
    screen = kernels.cox_screen(
        r.x[:, 4:20],
        *r.outcome,
        covariates=r.x[:, :4] if model == "adjusted" else None,
        ties=case["ties"],
        strata=r.site if case["stratified"] else None,
    )
    for name in ("coefficients", "se", "loglik"):
        assert_allclose(getattr(screen, name), case[model][name], rtol=1e-6, err_msg=name)
    for name in ("wald_p", "lr_p"):
        assert_allclose(getattr(screen, name), case[model][name], atol=1e-6, err_msg=name)
    assert screen.base_loglik == pytest.approx(case[model]["base"], abs=1e-8)


def test_three_patients_worked_by_hand():
    # With u = exp(beta) the likelihood is u / ((2u + 1)(u + 1)), which peaks at u^2 = 1/2.
    fit = kernels.cox_fit(np.array([1.0, 0, 1]), np.array([1.0, 2, 3]), np.array([1, 1, 0], bool))
    u = 0.5**0.5
    assert fit.beta[0] == pytest.approx(np.log(u), abs=1e-10)
    assert fit.se[0] ** -2 == pytest.approx(2 * u / (2 * u + 1) ** 2 + u / (u + 1) ** 2)
    assert fit.null_loglik == pytest.approx(-np.log(6))


@given(seed=seeds, ties=tie_rules, spread=st.sampled_from([0.1, 1, 30, 2000]))
def test_loglik_follows_its_definition_at_any_scale(draw, seed, ties, spread):
    x, time, event = draw(seed, 25, 2)
    etas = 1000 + spread * x
    expected = [by_definition(eta, time, event, ties) for eta in etas.T]
    assert_allclose(kernels.cox_loglik(etas, time, event, ties=ties), expected, rtol=1e-10)
    assert kernels.cox_loglik(etas[:, 0], time, event, ties=ties) == pytest.approx(expected[0])


@given(seed=seeds, ties=tie_rules)
def test_derivatives_match_finite_differences(draw, seed, ties):
    x, time, event = draw(seed, 60, 2)
    fit, h = kernels.cox_fit(x, time, event, ties=ties), 1e-4

    def loglik(step):
        return kernels.cox_loglik(x @ (fit.beta + h * step), time, event, ties=ties)

    axes = np.eye(2)
    assert_allclose([(loglik(a) - loglik(-a)) / (2 * h) for a in axes], 0, atol=1e-5)
    bends = [
        [loglik(a - b) + loglik(b - a) - loglik(a + b) - loglik(-a - b) for a in axes] for b in axes
    ]
    assert_allclose(np.array(bends) / (4 * h * h), np.linalg.inv(fit.covariance), atol=1e-3)


@given(seed=seeds, ties=tie_rules, c=st.sampled_from([0, 1, 2, 6]))
def test_screen_is_the_joint_fit_of_each_gene(draw, seed, ties, c):
    x, time, event = draw(seed, 50, 12)
    z = np.random.default_rng(seed + 1).normal(size=(50, c))
    screen = kernels.cox_screen(x, time, event, covariates=z, ties=ties)
    for j in range(12):
        fit = kernels.cox_fit(np.c_[z, x[:, j]], time, event, ties=ties)
        assert screen.flags[j] == fit.flags[-1]
        if fit.ok:
            assert_allclose(screen.coefficients[j], fit.beta, atol=1e-7)
            assert screen.se[j] == pytest.approx(fit.se[-1], rel=3e-6)
            assert screen.loglik[j] == pytest.approx(fit.loglik, abs=1e-8)


@given(seed=seeds, c=st.sampled_from([0, 2]))
def test_a_gene_ignores_its_neighbours_and_the_layout(draw, seed, c):
    x, time, event = draw(seed, 30, 150)
    z, genes = x[:, :c], np.random.default_rng(seed).permutation(150)[:11]
    frozen = np.repeat(x, 2, axis=1)[:, ::2]
    frozen.setflags(write=False)
    whole = kernels.cox_screen(x, time, event, covariates=z)
    backwards = slice(None, None, -1)
    for part, columns in [
        (x[:, genes], genes),
        (np.asfortranarray(x), slice(None)),
        (frozen, slice(None)),
        (x[:, backwards], backwards),
    ]:
        screen = kernels.cox_screen(part, time, event, covariates=z)
        for name in ("coefficients", "se", "loglik", "flags"):
            assert_array_equal(getattr(screen, name), getattr(whole, name)[columns])
    assert x.flags.writeable


def test_patient_order_units_and_start_change_nothing(r):
    x, rows = r.x[:, :4], np.random.default_rng(0).permutation(80)
    fit = kernels.cox_fit(x, *r.outcome)
    moved = kernels.cox_fit(x[rows] * 1e-6 + 1, r.time[rows] / 365.25, r.event[rows])
    assert_allclose(moved.beta * 1e-6, fit.beta, rtol=1e-7)
    for start in (fit.beta * 0.9, np.full(4, 500.0), np.full(4, np.nan)):
        assert_allclose(kernels.cox_fit(x, *r.outcome, start=start).beta, fit.beta, rtol=1e-8)


def test_fit_flags_bad_columns_and_fits_the_rest(r):
    survivors = ~r.event & (r.site == 1)
    x = np.c_[r.x[:, 0], np.full(80, 0.1), r.x[:, 1], r.x[:, 0] - 3 * r.x[:, 1], survivors]
    fit = kernels.cox_fit(x, *r.outcome)
    assert list(fit.flags) == [Flag.OK, Flag.CONSTANT, Flag.OK, Flag.COLLINEAR, Flag.SEPARATED]
    assert not fit.ok and fit.df == 3
    assert_array_equal(fit.beta[[1, 3]], 0)
    assert np.isnan(fit.se[[1, 3]]).all() and np.isnan(fit.wald_p[~fit.usable]).all()
    limit = kernels.cox_fit(r.x[~survivors, :2], r.time[~survivors], r.event[~survivors])
    assert_allclose([fit.beta[[0, 2]], fit.se[[0, 2]]], [limit.beta, limit.se], rtol=1e-6)


def test_levels_that_diverge_together_are_all_flagged(r):
    treated = r.event | (r.site > 1)  # the reference level has no deaths
    x = np.c_[treated & (r.x[:, 9] > 0), treated & (r.x[:, 9] <= 0), r.x[:, 0]]
    assert list(kernels.cox_fit(x, *r.outcome).flags) == [Flag.SEPARATED] * 2 + [Flag.OK]


@pytest.mark.parametrize("c", [0, 1])
def test_flagged_genes_never_win(r, c):
    x = np.c_[np.zeros(80), ~r.event, -r.time, np.where(r.site == 1, np.nan, 1), r.x[:, 0]]
    screen = kernels.cox_screen(x, *r.outcome, covariates=r.x[:, :c])
    assert list(screen.flags) == [
        *[Flag.CONSTANT, Flag.SEPARATED, Flag.SEPARATED, Flag.CONSTANT],
        Flag.COLLINEAR if c else Flag.OK,
    ]
    bad = ~screen.usable
    assert np.isnan(screen.wald_p[bad]).all() and np.isnan(screen.lr_p[bad]).all()
    assert np.isneginf(screen.loglik[bad]).all() and np.isfinite(screen.coefficients).all()


def test_bad_covariates_do_not_disqualify_genes(r):
    survivors, age = ~r.event & (r.site == 1), r.x[:, 1]
    z = np.c_[survivors, np.ones(80), age, 2 * age]
    screen, rest = kernels.cox_screen(r.x[:, 4:], *r.outcome, covariates=z), ~survivors
    limit = kernels.cox_screen(r.x[rest, 4:], r.time[rest], r.event[rest], covariates=age[rest])
    assert screen.usable.all()
    assert_allclose(screen.lr_p, limit.lr_p, atol=1e-4)
    assert_allclose(screen.beta, limit.beta, atol=1e-6)


def test_an_outlier_is_not_separation(r):
    x, survivor = -r.x[:, 0], np.flatnonzero(~r.event)[0]
    x[survivor] = 5000
    rest = np.arange(80) != survivor
    expected = kernels.cox_fit(x[rest], r.time[rest], r.event[rest]).beta
    for fit in (kernels.cox_fit(x, *r.outcome), kernels.cox_screen(x, *r.outcome)):
        assert fit.usable.all()
        assert_allclose(fit.beta, expected, rtol=1e-6)


@given(seed=seeds, n=st.integers(1, 12), p=st.integers(1, 14), deaths=st.booleans())
def test_hopeless_data_give_finite_coefficients(draw, seed, n, p, deaths):
    x, time, event = draw(seed, n, p)
    fit = kernels.cox_fit(x, time, event & deaths)
    screen = kernels.cox_screen(x, time, event & deaths, covariates=x[:, : p // 3])
    assert np.isfinite(fit.beta).all() and np.isfinite(screen.coefficients).all()
    assert fit.null_loglik - 1e-6 <= fit.loglik <= 1e-9
    assert not fit.ok or (p < n and deaths)


def test_no_columns(r):
    fit = kernels.cox_fit(r.x[:, :0], *r.outcome)
    assert fit.ok and np.isnan(fit.lr_p)
    assert fit.aic == pytest.approx(-2 * r.cox[0]["fit"]["loglik"][0])
    screen = kernels.cox_screen(r.x[:, :0], *r.outcome)
    assert len(screen.lr_p) == 0 and screen.base_loglik == pytest.approx(fit.loglik)


def test_mismatched_input_is_refused(r):
    with pytest.raises(ValueError, match="80 patients"):
        kernels.cox_screen(r.x[:70], *r.outcome)
    with pytest.raises(ValueError, match="efron"):
        kernels.cox_fit(r.x[:, :2], *r.outcome, ties="exact")
