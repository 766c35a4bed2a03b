import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from engine.lessons.game import ROUND_COUNT, SUSPECT_COUNT, create_game


def get_sources(game):
    return [game_round.source for game_round in game.rounds]


def test_game_is_determined_by_seed():
    assert get_sources(create_game(rng=1)) == get_sources(create_game(rng=1)) != get_sources(create_game(rng=2))


@settings(max_examples=5, derandomize=True, deadline=None)
@given(st.integers(1, 1000), st.lists(st.integers(0, SUSPECT_COUNT - 1), min_size=1, max_size=ROUND_COUNT))
def test_totals_match_scoring_rules(seed, suspect_indices):
    game = create_game(rng=seed)
    guesses = [game_round.suspects[index] for game_round, index in zip(game.rounds, suspect_indices, strict=False)]
    graph = game.network.to_networkx()
    assert nx.is_connected(graph)
    expected_totals = np.zeros(4, int)
    for game_round, guess in zip(game.rounds, guesses, strict=False):
        source = game_round.cascade.sources[0]
        node_ids = [guess, *(estimate.ranking[0] for estimate in game_round.estimates.values())]
        expected_totals += [3 if node_id == source else int(graph.has_edge(node_id, source)) for node_id in node_ids]

    players = ["You", "TopicCenter", "SamplePath", "Posterior"]
    assert game.build_score_table(guesses)["Total"].to_dict() == dict(zip(players, expected_totals, strict=True))
    is_winner = [player in game.describe_winners(guesses) for player in players]
    assert is_winner == (expected_totals == expected_totals.max()).tolist()


def test_guessing_every_source_wins():
    game = create_game(rng=1)
    assert game.describe_winners(get_sources(game)) == "You win with 15 points."


def test_every_locator_outscores_arbitrary_guess():
    rounds = [game_round for seed in range(12) for game_round in create_game(rng=seed).rounds]
    scores = [
        list(game_round.score_guesses(game_round.suspects[index % SUSPECT_COUNT]).values())
        for index, game_round in enumerate(rounds)
    ]
    baseline_score, *locator_scores = np.mean(scores, axis=0)
    assert min(locator_scores) > baseline_score


def test_uninfected_guess_is_rejected():
    game = create_game(rng=1)
    uninfected_id = next(node_id for node_id in game.network.ids if node_id not in game.rounds[0].suspects)
    with pytest.raises(InputError) as error:
        game.rounds[0].validate_guess(uninfected_id)
    assert error.value.code == "not_infected"
