"""Seeded calls of the public API of commit f337887 on synthetic data. `frozen/outputs.json` holds their results."""

import hashlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import engine
from engine.opinion.items import first_raters, item_quality, item_table, with_outcomes
from engine.opinion.paper_models import LtPs
from engine.opinion.pushes import friend_pushes
from tests.released.serialization import serialize, serialize_attributes

FROZEN_DIRECTORY = Path(__file__).parent / "frozen"
DATA_DIRECTORY = Path(__file__).parent / "synthetic_data"

DEFAULT_TOLERANCE = 1e-6
OPTIMIZER_TOLERANCE = 2e-3  # Iterative fits amplify the rounding differences between BLAS and SIMD implementations.
LDA_TOLERANCE = 2e-2  # gensim computes in float32.

OPINION_METHODS = ("bl1", "bl2", "ic", "lt", "ia", "wp", "lt_ps", "activity", "boosted")
LOCATOR_METHODS = (
    "posterior",
    "topic_center",
    "sample_path",
    "rumor_center",
    "jordan_center",
    "distance_center",
    "netsleuth",
    "infected_share",
)
SOURCES = ["n00", "n25"]
BLOCKED = ["n03", "n07", "n21"]
TOPIC_MIX = [0.7, 0.2, 0.1]
MODEL_FACTORIES = {
    "t_si": lambda: engine.TopicSI(load_topics(), TOPIC_MIX, gain=6, offset=4, half_life=float("inf")),
    "t_si_decay": lambda: engine.TopicSI(load_topics(), TOPIC_MIX, gain=3, offset=2, novelty=2, half_life=0.5, rate=2),
    "t_si_one_attempt": lambda: engine.TopicSI(load_topics(), TOPIC_MIX, attempts="one"),
    "si": lambda: engine.SI(rate=1.5),
    "ic": lambda: engine.IndependentCascade(p=0.3),
    "ic_weighted": lambda: engine.IndependentCascade(p="weighted"),
    "lt": lambda: engine.LinearThreshold(),
    "lt_sigmoid": lambda: engine.LinearThreshold(weights=0.25, threshold=0.4, slope=8),
    "lt_ps": lambda: engine.PolarityThreshold(quality=0.8),
    "lt_ps_fixed": lambda: engine.PolarityThreshold(0.7, slope=6, w_positive=0.4, w_negative=0.5, threshold=0.4),
    "ia": lambda: engine.IndependentActivation(p_positive=0.4, p_negative=0.3, quality=0.7),
    "wp": lambda: engine.WeightProportional(p_positive=0.4, p_negative=0.3, quality=0.7),
    "ic_n": lambda: engine.NegativeCascade(p=0.35, quality=0.7),
}
SIGNED_MODELS = ("lt_ps", "lt_ps_fixed", "ia", "wp", "ic_n")


class Case(NamedTuple):
    compute: Callable[[], object]
    tolerance: float = DEFAULT_TOLERANCE
    requires_gensim: bool = False


@cache
def load_network(directed=True):
    return engine.read_network(DATA_DIRECTORY / "edges.csv", DATA_DIRECTORY / "nodes.csv", directed=directed)


@cache
def load_ratings():
    return engine.read_ratings(DATA_DIRECTORY / "ratings.csv", negative_up_to=2)


@cache
def load_cascades():
    return engine.read_cascades(DATA_DIRECTORY / "cascades.csv")


@cache
def load_topics():
    """Return stored topics, so that only the topic cases depend on the LDA implementation."""
    return engine.open_project(DATA_DIRECTORY / "topics.headwater").topics


def get_sources(model_name):
    return {"n00": 1, "n25": 1, "n45": -1} if model_name in SIGNED_MODELS else SOURCES


def simulate_model(model_name):
    arguments = (load_network(), MODEL_FACTORIES[model_name](), get_sources(model_name))
    variants = {
        "unlimited": {},
        "blocked": {"blocked": BLOCKED},
        "max_infected": {"max_infected": 9},
        "max_time": {"max_time": 1 if "si" in model_name.split("_") else 2},
    }
    results = {
        name: {
            "simulate": engine.simulate(*arguments, rng=3, **options),
            "simulate_many": engine.simulate_many(*arguments, runs=100, rng=4, **options),
        }
        for name, options in variants.items()
    }
    return results | {"ten_sources": engine.simulate(*arguments[:2], load_network().ids[::6], rng=3)}


def simulate_per_link_parameters():
    network = load_network()
    links = list(network.to_networkx().edges)
    probabilities = np.linspace(0.1, 0.6, len(links))
    models = {
        "sequence": engine.IndependentCascade(p=probabilities),
        "mapping": engine.IndependentCascade(p=dict(zip(links, probabilities[::-1], strict=True))),
        "thresholds": engine.LinearThreshold(threshold=np.linspace(0.05, 0.5, network.n_nodes)),
    }
    return {
        name: engine.simulate(network, model, SOURCES, rng=np.random.default_rng(5)) for name, model in models.items()
    }


def simulate_network_variants():
    networks = {
        "flipped": load_network().flipped(),
        "unweighted": load_network().without_weights(),
        "undirected": load_network(directed=False),
    }
    return {name: engine.simulate(network, engine.SI(), SOURCES, max_infected=12) for name, network in networks.items()}


def run_locator(method, network, infected, model=None, **options):
    estimate = engine.locate(network, infected, model, method, rng=2, **options)
    if method != "posterior":
        return estimate
    return {"estimate": estimate, "probability": estimate.probability, "credible_set": estimate.credible_set(0.8)}


def locate_sources(method):
    network = load_network()
    undirected = load_network(directed=False)
    model = MODEL_FACTORIES["t_si"]()
    cascade = engine.simulate(network, model, ["n00"], max_infected=20, rng=1)
    infected = cascade.infected
    two_source_cascade = engine.simulate(network, model, ["n00", "n45"], max_infected=18, rng=1)
    undirected_cascade = engine.simulate(undirected, engine.SI(), ["n25"], max_infected=18, rng=1)
    times = {infected[index]: float(cascade.times[index]) for index in (4, 9, 15)}
    run = partial(run_locator, method)
    return {
        "small": run(network, infected[:10], model),
        "large": run(network, infected, model),
        "undirected": run(undirected, undirected_cascade.infected),
        "times": run(network, infected, model, times=times),
        "seen": run(network, infected[::2], model, seen=0.5),
        "suspects": run(network, infected, model, suspects=infected[:4]),
        "two_sources": run(network, two_source_cascade.infected, model, n_sources=2),
        "age": run(network, infected[:12], MODEL_FACTORIES["t_si_decay"](), age=1.5),
        "discrete_model": run(network, infected[:12], MODEL_FACTORIES["ic"]()),
        "unknown_id": run(network, [*infected[:8], "absent"], model),
    }


def locate_with_method_parameters():
    network = load_network()
    infected = engine.simulate(network, engine.SI(), ["n00"], max_infected=20, rng=1).infected
    tree_links = pd.DataFrame({"source": [(node - 1) // 2 for node in range(1, 63)], "target": range(1, 63)})
    tree = engine.read_network(tree_links)
    return {
        "effort_and_doubt": run_locator("posterior", network, infected, effort=0.3, doubt=0.2),
        "tree": run_locator("posterior", tree, engine.simulate(tree, engine.SI(), ["4"], max_infected=22).infected),
        "published_sample_path": run_locator("sample_path", network, infected, delays="sampled", through="everyone"),
    }


def reconstruct_trees():
    network = load_network()
    model = MODEL_FACTORIES["t_si"]()
    infected = engine.simulate(network, model, ["n00"], max_infected=20, rng=1).infected
    return {
        "small": engine.likeliest_tree(network, infected[:10], "n00"),
        "large": engine.likeliest_tree(network, infected, "n00", model, rng=2),
    }


def evaluate_locators():
    trials = engine.evaluate_locators(load_network(), engine.SI(), size=10, cascades=10, methods=LOCATOR_METHODS[:3])
    return {"summary": trials.summary(), "within_hops": trials.within_hops(), "calibration": trials.calibration()}


def predict_ratings(fitted, ratings):
    """Return the predictions for all items at the last time, and for the most rated item at its sixth rating."""
    item_ratings = ratings.of_item(item_table(ratings)["item"][0])
    return {"all_items": fitted.predict(ratings), "one_item": fitted.predict(item_ratings, at=item_ratings.times[5])}


def fit_opinions(method, **options):
    network = load_network()
    fitted = engine.fit_influence(network, load_ratings(), method, rng=1, **options)
    held_out_names = ("cut", "items", "cases", "hits", "expected_hits", "share_with_friend")
    result = {
        "prediction": predict_ratings(fitted, load_ratings()),
        "horizon": fitted.horizon,
        "held_out": fitted.held_out and serialize_attributes(fitted.held_out, *held_out_names),
    }
    if method in ("ic", "lt", "ia", "wp", "lt_ps"):
        result["mean_size"] = engine.simulate_many(network, fitted.model(quality=0.8), SOURCES, runs=500).sizes.mean()
    return result


def summarize_items():
    network = load_network()
    ratings = load_ratings()
    item = item_table(ratings)["item"][0]
    item_ratings = ratings.of_item(item)
    cutoff_time = item_ratings.times[5]
    fitted = engine.fit_influence(network, ratings, "lt_ps")
    prediction = fitted.predict(item_ratings, at=cutoff_time)
    return {
        "item_table": item_table(ratings),
        "item_quality": item_quality(ratings, item),
        "first_raters": first_raters(network, ratings, item, count=4),
        "with_outcomes": with_outcomes(prediction, ratings, cutoff_time, fitted.horizon),
        "friend_pushes": friend_pushes(fitted, item_ratings, sorted(prediction["user"])[:2], at=cutoff_time),
    }


def evaluate_opinions(protocol, methods):
    return engine.evaluate_opinions(load_network(), load_ratings(), protocol, methods=methods, rng=1)


def compare_opinions():
    comparison = engine.compare_opinions(load_network(), load_ratings(), "forecast", methods=["bl1", "activity"])
    return serialize_attributes(comparison, "table", "by_category", "by_date", "curves")


def summarize_log(log):
    cutoff_time = float(np.median(log.cascades.times))
    return {
        **serialize_attributes(log, "network", "cascades", "posts", "credits_original"),
        "earlier_network": serialize(log.before(cutoff_time)),
        "sharing": serialize(log.sharing("#comet")),
    }


def get_field_values(result):
    """Return the fields of a result in declaration order: the docs show none of their names."""
    return [getattr(result, name) for name in result.__match_args__]


def fit_topics():
    topics = engine.fit_topics(load_network(), k=3, rng=0)
    return {"topics": topics, "top_words": [sorted(topics.top_words(index)) for index in range(3)]}


def infer_topic_mix():
    item = load_topics().infer("A comet over the tomato greenhouse, xylophone")
    return {"mix": item, "known": item.known, "unknown": item.unknown}


def compute_relative_link_length():
    """Return the mean link length over the mean distance between nodes, which is similar on every CPU."""
    network = load_network()
    positions = engine.lay_out(network).positions
    distances = np.linalg.norm(positions[:, None] - positions, axis=2)
    get_index = list(network.ids).index
    link_lengths = [distances[get_index(tail), get_index(head)] for tail, head in network.to_networkx().edges]
    return np.mean(link_lengths) / distances.mean()


def compute_rounding_fingerprint():
    """Return a hash that differs between BLAS, LAPACK and SIMD implementations that round differently."""
    matrix = np.random.default_rng(0).random((60, 60))
    results = [matrix @ matrix.T, *np.linalg.svd(matrix), np.exp(matrix), np.log(matrix), matrix**0.7]
    return hashlib.sha256(b"".join(result.tobytes() for result in results)).hexdigest()[:12]


def build_scenarios(model_name):
    baseline = engine.Scenario(MODEL_FACTORIES[model_name](), get_sources(model_name), name="baseline")
    node_ids = load_network().ids
    interventions = {
        "block": engine.Block(BLOCKED),
        "delayed_block": engine.Block(BLOCKED, at=1),
        "cut": engine.Cut.between(load_network(), node_ids[:20], node_ids[20:]),
        "correct": engine.Correct(BLOCKED, at=1, strength=1 if model_name in SIGNED_MODELS else 2),
    }
    if model_name in SIGNED_MODELS:
        interventions["change"] = engine.Change(quality=0.3, at=1)
    elif model_name.startswith("t_si"):
        interventions["change"] = engine.Change(item=[0.1, 0.1, 0.8], at=0.2)
    return [baseline, *(baseline.plus(intervention, name=name) for name, intervention in interventions.items())]


def compare_scenarios(model_name):
    goal = "positive" if model_name in SIGNED_MODELS else "reach"
    comparison = engine.compare(load_network(), build_scenarios(model_name), runs=200, goal=goal, rng=6)
    return {
        "table": comparison,
        "mean": comparison.mean(0),
        "effect": comparison.effect(1),
        "difference": comparison.difference(4, against=1),
        "runs": comparison.runs[4],
        "typical_run": comparison.typical_run(4),
    }


def sweep_parameters():
    baseline = engine.Scenario(engine.IndependentCascade(), ["n00"])
    curve = engine.sweep(load_network(), baseline, {"p": [step / 20 for step in range(1, 13)]}, rng=6)
    grid = engine.sweep(load_network(), build_scenarios("ic")[4], {"strength": [0.5, 2], "delay": [0, 2]}, rng=6)
    return {"curve": curve, "tipping_point": curve.tipping_point, "grid": grid}


def continue_cascade(model_name):
    network = load_network()
    cascades = load_cascades()
    cascade = cascades.cascade(cascades.names[cascades.sizes.argmax()], network)
    scenario = engine.continue_from(cascade, MODEL_FACTORIES[model_name](), at=cascade.times[4])
    return {"cascade": cascade, "mean": engine.compare(network, [scenario], runs=200, max_time=2).mean(0)}


def fit_strength(model_name, load_observations):
    fit = engine.fit_strength(load_network(), MODEL_FACTORIES[model_name](), load_observations(), rng=6)
    result = serialize_attributes(fit, "model", "ratio", "unexplained", "unexplained_by_chance")
    return result | {"mean": engine.compare(load_network(), [fit.scenario(SOURCES)], runs=200).mean(0)}


def select_seeds(model_name):
    model = MODEL_FACTORIES[model_name]()
    goal = "positive" if model_name in SIGNED_MODELS else "reach"
    seeds = engine.choose_seeds(load_network(), model, k=2, goal=goal, rng=6)
    return {"seeds": seeds, "scores": engine.score_seeds(load_network(), model, seeds, runs=200, goal=goal, rng=6)}


def select_countermeasures(model_name):
    network = load_network()
    scenario = build_scenarios(model_name)[0]
    correctors = engine.choose_against(network, scenario, engine.Correct, k=2, rng=6)
    return {
        "blocked": engine.choose_blocked(network, scenario.model, get_sources(model_name), k=2, rng=6),
        "correctors": correctors,
        "scores": engine.score_against(network, scenario, correctors, engine.Correct, runs=200, rng=6),
    }


CASES = {
    **{f"simulate-{name}": Case(partial(simulate_model, name)) for name in MODEL_FACTORIES},
    "simulate-per_link_parameters": Case(simulate_per_link_parameters),
    "simulate-network_variants": Case(simulate_network_variants),
    **{f"locate-{method}": Case(partial(locate_sources, method)) for method in LOCATOR_METHODS},
    "locate-method_parameters": Case(locate_with_method_parameters),
    "likeliest_tree": Case(reconstruct_trees),
    "evaluate_locators": Case(evaluate_locators),
    **{f"fit_influence-{name}": Case(partial(fit_opinions, name), OPTIMIZER_TOLERANCE) for name in OPINION_METHODS},
    "fit_influence-settings": Case(
        partial(fit_opinions, LtPs(penalty=100, shrink_to="zero", likelihood="paper"), horizon=2e9), OPTIMIZER_TOLERANCE
    ),
    "opinion_items": Case(summarize_items, OPTIMIZER_TOLERANCE),
    "evaluate_opinions-paper": Case(partial(evaluate_opinions, "paper", OPINION_METHODS[:7]), OPTIMIZER_TOLERANCE),
    "evaluate_opinions-forecast": Case(partial(evaluate_opinions, "forecast", OPINION_METHODS), OPTIMIZER_TOLERANCE),
    "compare_opinions": Case(compare_opinions),
    "explore_opinions": Case(lambda: get_field_values(engine.explore_opinions(load_network(), load_ratings()))),
    "measure_sway": Case(
        lambda: get_field_values(engine.measure_sway(load_network(), load_ratings(), rng=1)), OPTIMIZER_TOLERANCE
    ),
    "fit_topics": Case(fit_topics, LDA_TOLERANCE, requires_gensim=True),
    "suggest_topics": Case(lambda: engine.suggest_topics(load_network()).k, requires_gensim=True),
    "infer_topic_mix": Case(infer_topic_mix, LDA_TOLERANCE),
    "community_topics": Case(lambda: engine.community_topics(load_network(), k=3)),
    "lay_out": Case(compute_relative_link_length, tolerance=0.1),
    **{
        f"compare-{name}": Case(partial(compare_scenarios, name))
        for name in ("t_si", "t_si_decay", "si", "ic", "lt", "lt_ps", "ia", "wp", "ic_n")
    },
    "sweep": Case(sweep_parameters),
    **{f"continue_from-{name}": Case(partial(continue_cascade, name)) for name in ("t_si_decay", "ic", "lt")},
    **{f"fit_strength-{name}": Case(partial(fit_strength, name, load_cascades)) for name in ("si", "ic", "lt")},
    "fit_strength-ratings": Case(partial(fit_strength, "ic", load_ratings)),
    **{f"choose_seeds-{name}": Case(partial(select_seeds, name)) for name in ("si", "ic", "lt", "lt_ps")},
    **{f"choose_against-{name}": Case(partial(select_countermeasures, name)) for name in ("ic", "lt_ps")},
}
