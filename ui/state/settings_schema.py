"""Every stored key and value of the dashboard's settings, in projects and links.

In each table, the left side is what is stored. It is a released format, even where it reads like a label: add entries,
and never change one. The right side is the Python field name or key, and follows any rename. A model, parameter or page
that has no entry is stored under its own key.
"""

from collections.abc import Mapping
from dataclasses import dataclass

# A link is the JSON list [sample title, settings], and its settings hold the version. Absent, the version is 1.
LINK_QUERY_PARAMETER = "share"
LINK_VERSION_KEY = "version"
LINK_VERSION = 1

# In a project's settings, beside the sections. Its topics carry the user's names, and settings use the automatic ones.
AUTOMATIC_TOPIC_NAMES_KEY = "automatic topic names"

# The name of a fit in `Project.fitted`.
FIT_NAME_TEMPLATE = "{method_key} until {cutoff_time!r}"


@dataclass(frozen=True)
class Choice:
    """A string, with its Python key by stored value."""

    keys: Mapping[str, str]


@dataclass(frozen=True)
class ListOf:
    item: "Node"


@dataclass(frozen=True)
class MapOf:
    """A JSON object whose keys are choices. Their valid set is that of the decoded settings."""

    key: Choice
    value: "Node" = None


@dataclass(frozen=True)
class Field:
    name: str
    node: "Node" = None


@dataclass(frozen=True)
class Record:
    """A dataclass, with each of its fields by stored key."""

    fields: Mapping[str, Field]


type Node = Choice | ListOf | MapOf | Record | None  # None is a value that is stored unchanged


@dataclass(frozen=True)
class Section:
    title: str  # for display only
    record: Record
    is_private: bool = False  # saved in a project, and never in a link


PAGE = Choice(
    {
        "Home": "home",
        "Network": "network",
        "Topics": "topics",
        "Cascade": "cascade",
        "Source": "source",
        "Opinions": "opinions",
        "What-if": "whatif",
        "Learn": "learn",
        "Save and share": "save",
    }
)
MODEL = Choice(
    {
        "T-SI": "topic_si",
        "LT-PS": "polarity_threshold",
        "SI": "si",
        "Independent cascade": "independent_cascade",
        "Linear threshold": "linear_threshold",
        "IA": "independent_activation",
        "WP": "weight_proportional",
        "IC-N": "negative_cascade",
        "LT-PS, learned from ratings": "learned_polarity_threshold",
    }
)
MODEL_PARAMETER = Choice(
    {
        "attempts": "attempts",
        "gain": "gain",
        "half_life": "half_life",
        "novelty": "novelty",
        "offset": "offset",
        "p": "p",
        "p_negative": "p_negative",
        "p_positive": "p_positive",
        "quality": "quality",
        "rate": "rate",
        "slope": "slope",
        "threshold": "threshold",
        "w_negative": "w_negative",
        "w_positive": "w_positive",
        "weights": "weights",
    }
)
SWEEP_PARAMETER = Choice({"strength": "strength", "delay": "delay", **MODEL_PARAMETER.keys})
INPUT_MODE = Choice({"The cascade": "simulated", "A list of nodes": "node_list", "An observed cascade": "observed"})
OPINION_VIEW = Choice({"Predict": "predict", "Explore": "explore", "Compare": "compare", "Influence": "influence"})
WHATIF_VIEW = Choice({"Compare": "compare", "Sweep": "sweep", "Two models": "two_models", "The fit": "fit"})
ACTION = Choice({"Block": "block", "Cut links": "cut", "Correct": "correct", "Change": "change", "Seed": "seed"})
FIT_TARGET = Choice({"Observed cascades": "cascades", "Ratings": "ratings"})
SCENARIO = Choice({"No action": "baseline", "A": "a", "B": "b"})

_COMMUNITY_SAMPLE = Record({"size": Field("size"), "members": Field("members")})
_COMMUNITY_NAME = Record({"name": Field("name"), "community": Field("community", _COMMUNITY_SAMPLE)})
_PLAN = Record(
    {
        "actions": Field("actions", ListOf(ACTION)),
        "blocked": Field("blocked_nodes"),
        "block_at": Field("block_time"),
        "cut_from": Field("cut_tails"),
        "cut_to": Field("cut_heads"),
        "cut_at": Field("cut_time"),
        "correctors": Field("correction_sources"),
        "correct_at": Field("correction_time"),
        "correct_strength": Field("correction_strength"),
        "topic": Field("topic_index"),
        "quality": Field("quality"),
        "change_at": Field("change_time"),
        "seeds": Field("seed_nodes"),
    }
)
_SWEEP_AXIS = Record(
    {
        "name": Field("parameter", SWEEP_PARAMETER),
        "low": Field("low"),
        "high": Field("high"),
        "auto_range": Field("auto_range"),
    }
)

_PAGE_HISTORY = Record({"pages": Field("visited_pages", ListOf(PAGE))})
_NETWORK = Record({"flipped": Field("flipped"), "weighted": Field("weighted")})
_TOPICS = Record(
    {
        "k": Field("k"),
        "column": Field("column"),
        "suggest": Field("suggest_k"),
        "names": Field("custom_names"),
        "community_names": Field("community_names", ListOf(_COMMUNITY_NAME)),
    }
)
_CASCADE = Record(
    {
        "model": Field("model_key", MODEL),
        "values": Field("model_parameters", MapOf(MODEL, MapOf(MODEL_PARAMETER))),
        "message": Field("message"),
        "by_hand": Field("use_manual_mix"),
        "mix": Field("topic_mix"),
        "sources": Field("sources"),
        "critics": Field("negative_sources"),
        "reach": Field("max_infected"),
        "seed": Field("random_seed"),
    }
)
_OBSERVED_CASCADE = Record(
    {"shown": Field("show_observed"), "search": Field("search_query"), "name": Field("cascade_name")}
)
_SNAPSHOT = Record(
    {
        "way": Field("input_mode", INPUT_MODE),
        "size": Field("infected_count"),
        "pasted": Field("node_list_text"),
        "same_model": Field("use_cascade_model"),
        "use_times": Field("use_times"),
        "times": Field("known_times_text"),
        "seen": Field("observed_fraction"),
        "suspects": Field("suspects"),
        "n_sources": Field("n_sources"),
        "evidence_digest": Field("evidence_digest"),
        "snapshot_digest": Field("snapshot_digest"),
    }
)
_SOURCE = Record(
    {
        "others": Field("comparison_methods"),
        "effort": Field("effort"),
        "suspect": Field("selected_suspect"),
        "method": Field("primary_method"),
    }
)
_SOURCE_EVALUATION = Record(
    {
        "size": Field("cascade_size"),
        "cascades": Field("cascade_count"),
        "backtested": Field("backtest_enabled"),
        "by_topic": Field("use_topics"),
    }
)
_OPINIONS = Record(
    {
        "moment": Field("cutoff_time"),
        "item": Field("item"),
        "view": Field("view", OPINION_VIEW),
        "method": Field("method"),
        "protocol": Field("protocol"),
    }
)
_WHATIF = Record(
    {
        "view": Field("view", WHATIF_VIEW),
        "plans": Field("plans", ListOf(_PLAN)),
        "fitted": Field("fit_to_data"),
        "fit_to": Field("fit_target", FIT_TARGET),
        "continued": Field("continue_observed"),
        "continued_at": Field("continuation_time"),
        "goal": Field("goal"),
        "deadline": Field("max_time"),
        "runs": Field("run_count"),
        "seed": Field("random_seed"),
        "picks": Field("suggestion_count"),
        "left": Field("left_scenario", SCENARIO),
        "right": Field("right_scenario", SCENARIO),
        "playing": Field("play_typical_run"),
        "rival": Field("second_model_key", MODEL),
        "swept": Field("sweep_scenario", SCENARIO),
        "across": Field("x_axis", _SWEEP_AXIS),
        "upward": Field("y_axis", _SWEEP_AXIS),
        "default_blocked": Field("default_blocked_nodes"),
        "default_correctors": Field("default_correction_sources"),
    }
)
_EXPORT = Record(
    {
        "findings": Field("report_pages", ListOf(PAGE)),
        "pseudonyms": Field("use_pseudonyms"),
        "with_text": Field("include_text"),
        "pseudonym_key": Field("pseudonym_key"),
    }
)

NETWORK_SECTION = "links"
TOPICS_SECTION = "topics"
EXPORT_SECTION = "report options"
# The sections that do not declare their format in a `SettingsSpec`. A script may store any other top-level key.
SECTIONS = {
    "visits": Section("Page history", _PAGE_HISTORY),
    NETWORK_SECTION: Section("Network", _NETWORK),
    TOPICS_SECTION: Section("Topics", _TOPICS),
    "cascade": Section("Cascade", _CASCADE),
    "observed": Section("Observed cascade", _OBSERVED_CASCADE),
    "snapshot": Section("Snapshot", _SNAPSHOT),
    "source": Section("Source", _SOURCE),
    "source_trials": Section("Source evaluation", _SOURCE_EVALUATION),
    "opinions": Section("Opinions", _OPINIONS),
    "whatif": Section("What-if", _WHATIF),
    EXPORT_SECTION: Section("Report", _EXPORT, is_private=True),
}
