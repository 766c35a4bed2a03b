from dataclasses import fields, is_dataclass, replace
from types import UnionType
from typing import Literal, Union, get_args, get_origin, get_type_hints

import pytest

import engine
from engine.spread.models.registry import MODELS
from engine.whatif.sweep import get_sweep_parameters
from sample_data.catalog import DEFAULT_SAMPLE
from ui.features.cascade import settings as cascade
from ui.features.whatif.settings import SCENARIO_LABELS
from ui.state import settings_schema as schema
from ui.state.dataset import load_sample_dataset
from ui.state.pages import discover_pages
from ui.state.settings_codec import UnknownSettingError, decode_record, encode_value
from ui.state.stored_settings import decode_settings, discover_sections


def assert_node_matches_type(node, annotation):
    if get_origin(annotation) in (Union, UnionType):
        (annotation,) = set(get_args(annotation)) - {type(None)}
    if is_dataclass(annotation):
        assert sorted(field.name for field in node.fields.values()) == sorted(
            field.name for field in fields(annotation)
        )
        for field in node.fields.values():
            assert_node_matches_type(field.node, get_type_hints(annotation)[field.name])
    elif get_origin(annotation) is list:
        assert_node_matches_type(node and node.item, get_args(annotation)[0])
    elif get_origin(annotation) is Literal and node is not None:
        assert set(node.keys.values()) <= set(get_args(annotation))


def test_every_schema_section_has_a_settings_class():
    assert set(schema.SECTIONS) <= set(discover_sections())


@pytest.mark.parametrize("key", discover_sections())
def test_schema_fields_match_dataclass_fields(key):
    section = discover_sections()[key]
    assert_node_matches_type(section.schema.record, section.load_class())


def test_each_stored_choice_maps_to_an_existing_key():
    parameters = {name for model_class in MODELS.values() for name in model_class.get_parameters()}
    scenario = engine.Scenario(engine.SI(), ["a"]).plus(engine.Block(["b"]))
    assert set(schema.PAGE.keys.values()) <= set(discover_pages())
    assert set(schema.MODEL.keys.values()) <= set(cascade.MODEL_CLASSES)
    assert set(schema.SCENARIO.keys.values()) <= set(SCENARIO_LABELS)
    assert set(schema.MODEL_PARAMETER.keys.values()) <= parameters
    assert set(schema.SWEEP_PARAMETER.keys.values()) <= parameters | set(get_sweep_parameters(scenario))


def test_model_and_page_without_an_entry_are_stored_under_their_keys(monkeypatch):
    monkeypatch.setitem(cascade.MODEL_CLASSES, "added_later", engine.SI)
    settings = cascade.CascadeSettings(model_key="added_later", model_parameters={"added_later": {"rate": 7.0}})
    record = schema.SECTIONS["cascade"].record
    stored = encode_value(settings, record)
    assert (stored["model"], stored["values"]["added_later"]) == ("added_later", {"rate": 7.0})
    assert decode_record(stored, record, cascade.CascadeSettings) == (settings, [])
    assert encode_value(["whatif", "added_later"], schema.ListOf(schema.PAGE)) == ["What-if", "added_later"]


@pytest.mark.parametrize(
    "stored",
    [
        {"cascade": {"added_later": 1}},
        {"cascade": {"values": {"added_later": {"rate": 1}}}},
        {"cascade": {"values": {"SI": {"added_later": 1}}}},
        {"whatif": {"plans": [{"added_later": 1}]}},
        {"whatif": {"across": {"added_later": 1}}},
    ],
)
def test_unknown_key_in_section_is_rejected_and_named(stored):
    with pytest.raises(UnknownSettingError, match="added_later"):
        decode_settings(replace(load_sample_dataset(DEFAULT_SAMPLE), settings=stored))


@pytest.mark.parametrize(
    "stored",
    [
        {"cascade": 3},
        {"cascade": {"values": []}},
        {"cascade": {"values": {"SI": 3}}},
        {"cascade": {"model": ["SI"]}},
        {"whatif": {"across": None}},
        {"whatif": {"plans": [3]}},
    ],
)
def test_value_of_wrong_type_is_reset_and_named(stored):
    saved = decode_settings(replace(load_sample_dataset(DEFAULT_SAMPLE), settings=stored))
    ((settings_class, settings),) = saved.sections.items()
    assert (settings, len(saved.reset_names)) == (settings_class(), 1)
