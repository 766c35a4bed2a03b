"""The source-finding game: the user and three locators each guess the source of the same snapshot."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.data.cascade import Cascade
from engine.data.network import Network
from engine.errors import InputError
from engine.formatting import format_count, format_list, format_probability, quote_text
from engine.graph.layout import Layout, lay_out
from engine.lessons.networks import (
    build_communities,
    build_community_interests,
    build_message_model,
    to_numbered_network,
)
from engine.lessons.simulation import iterate_with_progress
from engine.progress import Progress
from engine.randomness import Rng, create_generator
from engine.source.estimate import SourceEstimate
from engine.source.evaluation.hops import compute_hop_distance
from engine.source.locate import locate
from engine.source.locators.registry import DEFAULT_LOCATOR, LOCATORS
from engine.spread.simulate import simulate
from engine.views.palette import INFECTED, get_topic_color
from engine.views.scene import Coloring, Marker, NodeGroup, Scene

ROUND_COUNT = 5
SUSPECT_COUNT = 14  # small enough for the exact posterior
OPPONENT_LOCATORS = ("topic_center", "sample_path", DEFAULT_LOCATOR)
USER_LABEL = "You"
RULES = "The source scores 3 points, a friend of the source 1, and anyone else none."
HINT = "The author has had longest to pass it on, so doubt anyone with many friends who have not seen it."
METHOD_NOTE = (
    "T-SI with strong topics on a synthetic network, from a source drawn at random. The methods see what you see, and "
    "know the model. Five rounds are too few to tell skill from chance."
)
_POINTS_BY_DISTANCE: dict[int | None, int] = {0: 3, 1: 1}
_TOPIC_GROUPS = (
    NodeGroup("Football", get_topic_color(0)),
    NodeGroup("Music", get_topic_color(1), "square"),
    NodeGroup("Cooking", get_topic_color(2), "triangle"),
)
_TOPIC_COUNT = len(_TOPIC_GROUPS)
_COMMUNITY_SIZE = 24
_COMMUNITY_COLORING = Coloring(_TOPIC_GROUPS, np.repeat(np.arange(_TOPIC_COUNT), _COMMUNITY_SIZE))


@dataclass(frozen=True, eq=False)
class GameRound:
    """One snapshot, and the locators' estimates of its source.

    Attributes
    ----------
    topic : str
        The topic of the message.
    cascade : Cascade
        The simulated cascade, which has one source.
    estimates : mapping of str to SourceEstimate
        The estimates by locator key.
    """

    topic: str
    cascade: Cascade
    estimates: Mapping[str, SourceEstimate]

    @property
    def source(self) -> str:
        return self.cascade.sources[0]

    @property
    def suspects(self) -> list[str]:
        """The infected ids in numeric order, because the order of infection would reveal the source."""
        return sorted(self.cascade.infected, key=int)

    @property
    def question(self) -> str:
        return f"A post about {self.topic.lower()} has reached these {SUSPECT_COUNT} people. Who wrote it?"

    def validate_guess(self, guess: str) -> None:
        """Raise `InputError` if the node with the id `guess` is not infected."""
        if guess not in self.cascade.infected:
            raise InputError(
                f"{quote_text(guess)} has not seen the post, so cannot have written it. Pick a red diamond.",
                code="not_infected",
            )

    def collect_guesses(self, guess: str) -> dict[str, str]:
        """Return the user's `guess` and each locator's top-ranked id, by player label."""
        locator_guesses = {LOCATORS[key].title: estimate.ranking[0] for key, estimate in self.estimates.items()}
        return {USER_LABEL: guess, **locator_guesses}

    def score_guesses(self, guess: str) -> dict[str, int]:
        """Return the points of the user's `guess` and of each locator, by player label."""
        return {
            player: _POINTS_BY_DISTANCE.get(compute_hop_distance(self.cascade.network, node_id, self.source), 0)
            for player, node_id in self.collect_guesses(guess).items()
        }

    def build_question_scene(self) -> Scene:
        """Return only the snapshot: a cascade or a marker would send the source to the browser."""
        infected_group = NodeGroup("Has seen the post", INFECTED, "diamond")
        highlight = Coloring.from_nodes(infected_group, self.cascade.nodes, self.cascade.network.n_nodes)
        return Scene(base=_COMMUNITY_COLORING, highlight=highlight)

    def build_solution_scene(self, guess: str) -> Scene:
        ids_by_label = {"True source": self.source, **self.collect_guesses(guess)}
        nodes = self.cascade.network.get_indices(list(ids_by_label.values())).tolist()
        markers = [Marker(node, label) for node, label in zip(nodes, ids_by_label, strict=True)]
        return replace(self.build_question_scene(), markers=markers)

    def describe_result(self, guess: str) -> str:
        probabilities = self.estimates[DEFAULT_LOCATOR].probability
        posterior_text = f"The posterior gave the source a chance of {format_probability(probabilities[self.source])}"
        if guess == self.source:
            return f"Yes, it was {self.source}. {posterior_text}."
        distance = compute_hop_distance(self.cascade.network, guess, self.source) or 0
        return (
            f"It was {self.source}, {format_count(distance, 'link')} from your suspect. {posterior_text}, and your "
            f"suspect {format_probability(probabilities[guess])}."
        )


@dataclass(frozen=True, eq=False)
class Game:
    """The rounds of one game.

    Attributes
    ----------
    network : Network
        The synthetic network of all rounds.
    layout : Layout
        The node positions.
    rounds : sequence of GameRound
        The rounds in order.
    """

    network: Network
    layout: Layout
    rounds: Sequence[GameRound]

    def build_score_table(self, guesses: Sequence[str]) -> pd.DataFrame:
        """Return each player's latest guess, its points, and the total, given the user's `guesses` so far."""
        points = pd.DataFrame(
            [game_round.score_guesses(guess) for game_round, guess in zip(self.rounds, guesses, strict=False)]
        )
        latest_guesses = self.rounds[len(guesses) - 1].collect_guesses(guesses[-1])
        return pd.DataFrame({"Suspect": pd.Series(latest_guesses), "Points": points.iloc[-1], "Total": points.sum()})

    def describe_winners(self, guesses: Sequence[str]) -> str:
        totals = self.build_score_table(guesses)["Total"]
        winners = list(totals.index[totals == totals.max()])
        if len(winners) > 1:
            verb = "tie"
        elif winners == [USER_LABEL]:
            verb = "win"
        else:
            verb = "wins"
        return f"{format_list(winners)} {verb} with {format_count(int(totals.max()), 'point')}."


def create_game(*, rng: Rng = 0, progress: Progress = None) -> Game:
    """Simulate the rounds of a game. Equal seeds give equal games, so that a class can compare scores."""
    generator = create_generator(rng)
    network = _build_network()
    rounds = [_simulate_round(network, generator) for _ in iterate_with_progress(range(ROUND_COUNT), progress)]
    return Game(network, lay_out(network), rounds)


def _build_network() -> Network:
    """Return one community for each topic. The last four nodes of each have a link to the next community."""
    graph = build_communities(_TOPIC_COUNT, _COMMUNITY_SIZE, links_per_node=2)
    node_count = len(graph)
    boundary_nodes = [node for node in range(node_count) if node % _COMMUNITY_SIZE >= _COMMUNITY_SIZE - 4]
    graph.add_edges_from((node, (node + _COMMUNITY_SIZE - 3) % node_count) for node in boundary_nodes)
    return to_numbered_network(graph)


def _simulate_round(network: Network, rng: np.random.Generator) -> GameRound:
    topic = rng.integers(_TOPIC_COUNT)
    source = network.ids[rng.integers(network.n_nodes)]
    model = build_message_model(build_community_interests(_TOPIC_COUNT, _COMMUNITY_SIZE), np.eye(_TOPIC_COUNT)[topic])
    cascade = simulate(network, model, [source], rng=rng, max_infected=SUSPECT_COUNT)
    estimates = {key: locate(network, cascade.infected, model, key, rng=rng) for key in OPPONENT_LOCATORS}
    return GameRound(_TOPIC_GROUPS[topic].label, cascade, estimates)
