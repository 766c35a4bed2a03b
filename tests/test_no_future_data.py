"""Changing, adding or deleting any data after a moment changes no answer about that moment."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import engine
from engine.forecast.forecaster import create_forecaster
from engine.source.learned.locator import create_locator

ACCOUNT_COUNT = 30
STORY_COUNT = 90
MOMENT = 700
WORDS = ("ferry", "comet", "garden", "budget")


def generate_posts(rng, prefix, start_times, account_count):
    """Return a synthetic log of overlapping stories, in which each repost credits a random earlier post."""
    rows = []
    for story, start_time in enumerate(start_times):
        users = rng.choice(account_count, rng.integers(5, 12), replace=False)
        times = start_time + np.append(0, rng.integers(1, 9, len(users) - 1)).cumsum()
        text = " ".join(rng.choice(WORDS, 2))
        for position, (user, time) in enumerate(zip(users, times, strict=True)):
            parent = f"{prefix}{story}_{rng.integers(position)}" if position else ""
            rows.append((f"{prefix}{story}_{position}", f"user{user}", time, text, parent))
    return pd.DataFrame(rows, columns=["id", "author", "created_at", "text", "reposted_from_post"])


POSTS = generate_posts(np.random.default_rng(0), "p", 10 * np.arange(1, STORY_COUNT), ACCOUNT_COUNT)


def compute_answers(posts):
    log = engine.read_reposts(io.BytesIO(posts.to_csv(index=False).encode()))
    adoptions = log.cascades.to_frame()
    prefix = adoptions[adoptions["cascade"] == "p67_0"]
    forecaster = create_forecaster(log, log.network, 0)
    estimate = create_locator(log, log.network).locate([f"user{user}" for user in range(0, 30, 4)], before=MOMENT)
    return {
        "adopters": list(forecaster.rank_adopters(prefix, now=MOMENT).items()),
        "size": forecaster.predict_size(prefix, 20, now=MOMENT),
        "record": engine.evaluate_forecasts(log, log.network, until=MOMENT).to_csv(),
        "source": (list(estimate.probability.items()), estimate.credible_set(0.9), estimate.record),
    }


@pytest.fixture(scope="module")
def expected_answers():
    return compute_answers(POSTS)


@settings(max_examples=4, phases=[Phase.generate])  # each example fits models, so a failure is not shrunk
@given(seed=st.integers(0, 2**32), kept_duration=st.integers(0, 200), added_count=st.integers(0, 30))
def test_later_posts_change_no_answer(expected_answers, seed, kept_duration, added_count):
    rng = np.random.default_rng(seed)
    kept = POSTS[POSTS["created_at"] <= MOMENT + kept_duration].copy()
    is_later = kept["created_at"] > MOMENT
    kept.loc[is_later, "author"] = [f"user{user}" for user in rng.integers(2 * ACCOUNT_COUNT, size=is_later.sum())]
    added = generate_posts(rng, "added", MOMENT + rng.integers(1, 300, added_count), 2 * ACCOUNT_COUNT)
    assert compute_answers(pd.concat([added, kept])) == expected_answers


def test_earlier_posts_change_every_answer(expected_answers):
    answers = compute_answers(POSTS[~POSTS["id"].str.startswith("p50_")])
    assert [name for name in answers if answers[name] == expected_answers[name]] == []
