"""Generate the frozen fixtures. It must run against commit f337887, whose internal names it uses: do not rename them.

    cd CHECKOUT_OF_f337887 && python PATH_TO/tests/released/generate.py data projects outputs examples

Run a step again only to add a fixture. Never change a frozen value to match later code.
"""

import dataclasses
import json
import re
import shutil
import sys
import tempfile
from contextlib import chdir
from io import BytesIO
from pathlib import Path

RELEASED_ROOT = Path.cwd()
TESTS_DIRECTORY = Path(__file__).resolve().parents[1]
sys.path[0] = str(RELEASED_ROOT)

# ruff: noqa: E402
import numpy as np
import pandas as pd

import engine
import tests

assert Path(engine.__file__).is_relative_to(RELEASED_ROOT)
assert not (RELEASED_ROOT / "tests/released").exists(), "The working directory must be a checkout of f337887."
tests.__path__.append(str(TESTS_DIRECTORY))

from engine.views.opinions import lively_items, moments
from tests.pages.visitor import Visitor
from ui.cascade import CascadeSettings
from ui.opinions import learned_influence
from ui.stored_settings import KINDS, settings_from_json
from ui.topics import learned_topics
from ui.whatif_settings import Axis, Plan

from tests.released import cases, examples
from tests.released.cases import DATA_DIRECTORY, FROZEN_DIRECTORY
from tests.released.serialization import assert_matches, read_manifest, serialize

PROJECT_DIRECTORY = TESTS_DIRECTORY / "project/format_1"
START_MILLISECONDS = 1_700_000_000_123
HOUR_MILLISECONDS = 3_600_000
VOCABULARIES = (
    "comet telescope galaxy orbit planet nebula eclipse meteor lunar asteroid",
    "tomato compost greenhouse tulip soil seedling mulch orchard shovel blossom",
    "trumpet violin concert melody rhythm chorus guitar piano tempo orchestra",
)


def write_json(path, values):
    """Write one line for each top-level key."""
    lines = [f"{json.dumps(key)}:{json.dumps(value, separators=(',', ':'))}" for key, value in values.items()]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


def generate_data():
    """Write a directed, weighted network of three communities, with ratings and cascades timed in milliseconds."""
    rng = np.random.default_rng(0)
    node_ids = [f"n{index:02}" for index in range(60)]
    links = [
        (node_ids[tail], node_ids[head], rng.integers(1, 6))
        for tail, head in np.ndindex(60, 60)
        if tail != head and rng.random() < (0.2 if tail // 20 == head // 20 else 0.015)
    ]
    texts = [
        " ".join(rng.choice(VOCABULARIES[(index // 20 + offset) % 3].split()) for offset in rng.random(18) < 0.1)
        for index in range(60)
    ]
    write_csv("edges", links, ["source", "target", "weight"])
    write_csv("nodes", zip(node_ids, texts, strict=True), ["id", "posts"])
    network = cases.load_network()
    model = engine.IndependentActivation(p_positive=0.3, p_negative=0.3, quality=0.75)
    ratings = []
    for index in range(70):
        run = engine.simulate(network, model, rng.choice(node_ids, 3, replace=False).tolist(), rng=rng, max_infected=28)
        times = START_MILLISECONDS + (24 * index + 150 * (run.times + rng.random(len(run)))) * HOUR_MILLISECONDS
        values = np.where(run.opinions > 0, rng.integers(3, 6, len(run)), rng.integers(1, 3, len(run)))
        for node_id, value, time in zip(run.infected, values, times, strict=True):
            ratings.append((node_id, f"i{index:02}", value, int(time), "abc"[index % 3]))
    write_csv("ratings", ratings, ["user", "item", "rating", "time", "category"])
    adoptions = []
    for index in range(20):
        run = engine.simulate(network, engine.SI(), [rng.choice(node_ids)], rng=rng, max_infected=6 + index // 2)
        times = START_MILLISECONDS + (24 * index + run.times) * HOUR_MILLISECONDS
        adoptions += [(f"c{index:02}", node, int(time)) for node, time in zip(run.infected, times, strict=True)]
    write_csv("cascades", adoptions, ["cascade", "node", "time"])
    engine.save_project(DATA_DIRECTORY / "topics.headwater", network, topics=engine.fit_topics(network, k=3))

    town = engine.read_network("sample_data/town/edges.csv", "sample_data/town/nodes.csv")
    topics = engine.fit_topics(town, k=6)
    town_without_text = engine.read_network("sample_data/town/edges.csv", pd.DataFrame({"id": town.ids}))
    settings = {"item": topics.infer("a comet in the night sky").tolist()}
    engine.save_project(DATA_DIRECTORY / "town_topics.headwater", town_without_text, topics=topics, settings=settings)


def write_csv(name, rows, columns):
    pd.DataFrame(rows, columns=columns).to_csv(DATA_DIRECTORY / f"{name}.csv", index=False)


def build_settings(workspace, text_column):
    """Return stored settings that are valid for the data of `workspace`, and differ from every default."""
    network = workspace.dataset.network.flipped().without_weights()
    ratings = workspace.dataset.ratings
    cascades = workspace.dataset.cascades
    ids = list(network.ids)
    topic_names = engine.fit_topics(network, k=4, column=text_column).names
    cascade_name = cascades.names[np.argsort(-cascades.sizes, kind="stable")[2]]
    cutoff_time = moments(ratings)[-3]
    plans = [
        {
            "actions": actions,
            "blocked": ids[10 + index : 12 + index],
            "block_at": 1.0 + index,
            "cut_from": ids[14 + index : 16 + index],
            "cut_to": ids[18 + index : 20 + index],
            "cut_at": 3.0 + index,
            "correctors": ids[22 + index : 24 + index],
            "correct_at": 5.0 + index,
            "correct_strength": 1.5 + index,
            "topic": 1 + index,
            "quality": 0.25 + index / 2,
            "change_at": 7.0 + index,
            "seeds": ids[26 + index : 28 + index],
        }
        for index, actions in enumerate([["Block", "Cut links", "Seed"], ["Correct", "Change"]])
    ]
    model_parameters = {
        "T-SI": {"gain": 4.5, "offset": 3.5, "novelty": 1.5, "half_life": 5.0, "rate": 2.5, "attempts": "one"},
        "LT-PS": {"quality": 0.65, "slope": 12.0, "w_positive": 0.35, "w_negative": 0.45, "threshold": 0.25},
        "SI": {"rate": 3.0},
        "Independent cascade": {"p": "weighted"},
        "Linear threshold": {"weights": 0.3, "threshold": 0.4, "slope": 10.0},
        "IA": {"p_positive": 0.5, "p_negative": 0.15, "quality": 0.6},
        "WP": {"p_positive": 0.55, "p_negative": 0.05, "quality": 0.7},
        "IC-N": {"p": 0.2, "quality": 0.9},
        "LT-PS, learned from ratings": {"quality": 0.75},
    }
    return {
        "visits": {"pages": ["Cascade", "Network", "Opinions", "Save and share", "Source", "Topics", "What-if"]},
        "links": {"flipped": True, "weighted": False},
        "topics": {
            "k": 4,
            "column": text_column,
            "suggest": True,
            "names": {"\n".join(topic_names): ["Première", "Second <b>", "Third", "Fourth"]},
        },
        "cascade": {
            "model": "IA",
            "values": model_parameters,
            "message": "a comet over the greenhouse",
            "by_hand": True,
            "mix": dict(zip(topic_names, (0.1, 0.2, 0.3, 0.4), strict=True)),
            "sources": ids[1:3],
            "critics": ids[3:4],
            "reach": 33,
            "seed": 17,
        },
        "observed": {"shown": True, "search": cascade_name[:2], "name": cascade_name},
        "snapshot": {
            "way": "A list of nodes",
            "size": 12,
            "pasted": "\n".join(ids[:9]),
            "same_model": True,
            "use_times": False,
            "times": f"{ids[4]}, 1\n{ids[5]}, 2",
            "seen": 0.8,
            "suspects": ids[4:8],
            "n_sources": 2,
        },
        "source": {"others": ["netsleuth", "jordan_center"], "effort": 3.0, "suspect": ids[4]},
        "source_trials": {"size": 8, "cascades": 20, "backtested": True, "by_topic": True},
        "opinions": {
            "moment": cutoff_time,
            "item": list(lively_items(ratings.until(cutoff_time), most=3))[-1],
            "view": "Explore",
            "method": "wp",
            "protocol": "paper",
        },
        "whatif": {
            "view": "Sweep",
            "plans": plans,
            "fitted": False,
            "fit_to": "Ratings",
            "continued": True,
            "continued_at": float(cascades.cascade(cascade_name, network).times[2]),
            "goal": "reach",
            "deadline": 9.0,
            "runs": 200,
            "seed": 23,
            "picks": 4,
            "left": "B",
            "right": "No action",
            "playing": True,
            "rival": "WP",
            "swept": "A",
            "across": {"name": "p_positive", "low": 0.2, "high": 0.6},
            "upward": {"name": "quality", "low": 0.3, "high": 0.9},
        },
    }


def check_non_default(settings):
    """Assert that each of the 74 fields, and each model parameter, differs from its default."""
    whatif = settings["whatif"]
    instances = [(settings_class, settings[key]) for key, settings_class in KINDS.items()]
    instances += [(Plan, plan) for plan in whatif["plans"]] + [(Axis, whatif["across"]), (Axis, whatif["upward"])]
    checked_fields = set()
    for settings_class, values in instances:
        for name, default in dataclasses.asdict(settings_class()).items():
            assert values[name] != default, (settings_class, name)
            checked_fields.add((settings_class, name))
    assert len(checked_fields) == 74
    for title, defaults in CascadeSettings().values.items():
        assert all(settings["cascade"]["values"][title][name] != default for name, default in defaults.items())


def open_in_dashboard(network, title, **contents):
    stream = BytesIO()
    engine.save_project(stream, network, title=title, **contents)
    return Visitor("Save and share").upload("project", stream.getvalue())


def apply_settings(driver, text_column):
    workspace = driver.app.session_state.workspace
    settings = build_settings(workspace, text_column)
    check_non_default(settings)
    workspace.load(workspace.dataset, settings_from_json(settings))
    return settings


def save_project(driver, name):
    path = PROJECT_DIRECTORY / f"{name}.headwater"
    path.write_bytes(driver.project())
    return path


def generate_projects():
    generate_all_settings_project()
    generate_link()
    generate_inferred_threshold_project()
    generate_log_project()
    generate_invalid_project()


def generate_all_settings_project():
    ratings = cases.load_ratings()
    driver = open_in_dashboard(cases.load_network(), "Synthetic", ratings=ratings, cascades=cases.load_cascades())
    settings = apply_settings(driver, "posts")
    workspace = driver.app.session_state.workspace
    workspace.compute = lambda label, inputs, function, **options: function(progress=None)  # No page is running.
    learned_topics(workspace)
    for method in cases.OPINION_METHODS:
        learned_influence(workspace, method)
    path = save_project(driver, "all_settings")
    parts = read_manifest(path.read_bytes())["parts"]
    assert_matches(parts["project"]["values"]["settings"], settings)
    assert parts["ratings"]["values"]["clock"] == parts["cascades"]["values"]["clock"]
    assert parts["ratings"]["values"]["clock"]["ticks_a_second"] == 1_000
    fits = engine.open_project(path).fitted
    assert len(fits) == 9
    assert all(fitted.calibrated for fitted in fits.values())
    predictions = {name: serialize(cases.predict_ratings(fitted, ratings)) for name, fitted in fits.items()}
    write_json(path.with_suffix(".settings.json"), parts["project"]["values"]["settings"])
    write_json(path.with_suffix(".predictions.json"), predictions)


def generate_link():
    driver = Visitor("Save and share")
    settings = apply_settings(driver, "text")
    (url,) = [element.value for element in driver.run().app.code if "?share=" in element.value]
    (PROJECT_DIRECTORY / "all_settings_link.txt").write_text(url + "\n", "utf-8")
    write_json(PROJECT_DIRECTORY / "all_settings_link.settings.json", settings)


def generate_inferred_threshold_project():
    """The scale changes from 1-5 to 1-10, so the inferred threshold is 5 overall and 2 before the change."""
    network = cases.load_network()
    table = pd.read_csv(DATA_DIRECTORY / "ratings.csv").sort_values("time").head(600)
    cutoff_time = float(table["time"].iloc[399])
    table.loc[table["time"] > cutoff_time, "rating"] *= 2
    predictions = {}
    for name, threshold in {"inferred_threshold": None, "explicit_threshold": 5}.items():
        ratings = engine.read_ratings(table, negative_up_to=threshold)
        assert ratings.negative_up_to == 5
        assert ("up to 5 count as negative, as " in ratings.report) == (threshold is None)
        save_project(open_in_dashboard(network, "Synthetic", ratings=ratings), name)
        earlier_ratings = ratings.until(cutoff_time)
        fitted = engine.fit_influence(network, earlier_ratings, "bl2")
        assert fitted.negative_up_to == (threshold or 2)
        predictions[name] = serialize(cases.predict_ratings(fitted, earlier_ratings))
    assert predictions["inferred_threshold"] != predictions["explicit_threshold"]
    write_json(PROJECT_DIRECTORY / "threshold.predictions.json", {"cutoff_time": cutoff_time, **predictions})


def generate_log_project():
    rows = ["post_id,user,created_at,text,parent_id,reposted_from_user"]
    for name, adoptions in pd.read_csv(DATA_DIRECTORY / "cascades.csv").groupby("cascade"):
        author = adoptions["node"].iloc[0]
        text = f"Synthetic post {name} #{VOCABULARIES[int(name[1:]) % 3].split()[0]}"
        for index, (user, time) in enumerate(zip(adoptions["node"], adoptions["time"], strict=True)):
            if index:
                credit = f"@{author.upper()}" if name == "c04" else author
                rows.append(f"{name}-{index},{user},{time},{text},{name}-0,{credit}")
            elif name != "c03":  # The original of c03 is missing from the log.
                rows.append(f"{name}-0,{user},{time},{text},,")
    rows += [rows[2], f"x1,,{START_MILLISECONDS},No user,,", "x2,n01,never,Invalid time,,"]
    rows += [f"x3,n02,{START_MILLISECONDS},Not reposted,,"]
    stream = BytesIO("\n".join(rows).encode())
    stream.name = "synthetic_log.csv"
    log = engine.read_reposts(stream)
    print(log.report)
    assert log.credits_original
    driver = open_in_dashboard(log.network, "Synthetic log", log=log, cascades=log.cascades).open("Cascade")
    path = save_project(driver, "log_diagnostics")
    write_json(path.with_suffix(".expected.json"), cases.summarize_log(engine.open_project(path).log))


def generate_invalid_project():
    """Set the controls of the Cascade page's popover to 0 or their minimum, as closing that popover did."""
    driver = open_in_dashboard(cases.load_network(), "Synthetic", ratings=cases.load_ratings()).open("Cascade")
    settings = driver.app.session_state.workspace.settings(CascadeSettings)
    settings.values["T-SI"].update(gain=0.0, offset=0.0, novelty=0.0, half_life=0.1, rate=0.0)
    settings.values["Independent cascade"]["p"] = 0.25
    settings.message, settings.sources, settings.reach, settings.seed = "comet telescope", ["n05"], 1, 0
    path = save_project(driver, "invalid_settings")
    assert "rate must be" in Visitor("Save and share").upload("project", path.read_bytes()).errors
    stored_settings = read_manifest(path.read_bytes())["parts"]["project"]["values"]["settings"]
    write_json(path.with_suffix(".settings.json"), stored_settings)


def generate_outputs():
    outputs = {name: serialize(case.compute()) for name, case in cases.CASES.items()}
    write_json(FROZEN_DIRECTORY / "outputs.json", outputs)
    positions = engine.lay_out(cases.load_network()).positions.tolist()
    layout = {"rounding_fingerprint": cases.compute_rounding_fingerprint(), "positions": positions}
    write_json(FROZEN_DIRECTORY / "layout.json", layout)


def generate_examples():
    lines = ["# The Python examples in the docs of commit f337887, verbatim. Never edit them."]
    for page in [RELEASED_ROOT / "README.md", *sorted((RELEASED_ROOT / "docs").glob("*.md"))]:
        blocks = re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
        if blocks:
            lines.append(f"\n[{page.stem}]")
        lines += [f"{page.stem}-{number} = '''\n{code}'''" for number, code in enumerate(blocks, 1)]
    (FROZEN_DIRECTORY / "examples.toml").write_text("\n".join(lines) + "\n", "utf-8")
    pages = examples.load_examples()
    namespace = {}
    with tempfile.TemporaryDirectory() as working_directory, chdir(working_directory):
        for path in (RELEASED_ROOT / "sample_data/town").iterdir():
            shutil.copyfile(path, path.name)
        outputs = examples.run_page(pages.pop("api"), namespace)
        for page in pages.values():
            outputs |= examples.run_page(page, dict(namespace))
    write_json(FROZEN_DIRECTORY / "example_outputs.json", outputs)


if __name__ == "__main__":
    for step in sys.argv[1:]:
        globals()[f"generate_{step}"]()
