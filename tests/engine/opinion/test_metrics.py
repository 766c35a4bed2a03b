import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score

from engine.opinion.metrics import compute_break_even, compute_ranking_metrics, compute_roc_auc


@st.composite
def tied_rankings(draw):
    """Draw scores with many ties, and labels that include both classes."""
    rows = draw(st.lists(st.tuples(st.integers(0, 4), st.booleans()), max_size=30))
    scores, hits = zip(*rows, (2, True), (2, False), strict=True)
    return np.array(scores), np.array(hits)


@given(tied_rankings())
def test_metrics_match_sklearn_with_ties(ranking):
    scores, hits = ranking
    metrics = compute_ranking_metrics(scores, hits, items=np.zeros(len(hits), int), bootstrap_counts=np.ones((1, 1)))
    assert metrics.average_precision[0] == pytest.approx(average_precision_score(hits, scores))
    assert metrics.precision_curve[-1] == pytest.approx(hits[scores >= scores[hits].min()].mean())
    assert compute_roc_auc(scores, hits) == pytest.approx(roc_auc_score(hits, scores))


def test_bootstrap_replicates_match_explicit_resampling():
    rng = np.random.default_rng(0)
    items = rng.integers(30, size=20_000)
    scores = rng.random(len(items)) ** 4 * (items + 1) / 30
    hits = rng.random(len(items)) < scores
    bootstrap_counts = rng.multinomial(30, np.full(30, 1 / 30), 5)

    metrics = compute_ranking_metrics(scores, hits, items, bootstrap_counts.astype(float))
    for replicate, item_counts in enumerate(bootstrap_counts, start=1):
        rows = np.repeat(np.arange(len(items)), item_counts[items])
        expected_break_even = compute_break_even(scores[rows], hits[rows])
        expected_precision = average_precision_score(hits[rows], scores[rows])
        assert metrics.break_even[replicate] == pytest.approx(expected_break_even, abs=0.004)
        assert metrics.average_precision[replicate] == pytest.approx(expected_precision, abs=0.004)
