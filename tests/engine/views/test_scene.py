import numpy as np
import pytest

from engine.data.cascade import Cascade
from engine.errors import InputError
from engine.views import palette
from engine.views.scene import Coloring, Marker, NodeGroup, Scene
from tests.support.factories.networks import build_network

GROUP = NodeGroup("Infected", palette.INFECTED)


def compute_luminance(color):
    """Return the WCAG relative luminance of a `#rrggbb` color."""
    channels = np.array(list(bytes.fromhex(color[1:]))) / 255
    linear_channels = np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    return linear_channels @ [0.2126, 0.7152, 0.0722]


def compute_contrast_ratio(color, background):
    darker, lighter = sorted([compute_luminance(color), compute_luminance(background)])
    return (lighter + 0.05) / (darker + 0.05)


def test_first_24_topic_colors_are_distinct():
    colors = {palette.get_topic_color(topic) for topic in range(24)}
    assert len(colors - {palette.INFECTED}) == 24
    assert palette.get_topic_color(24) == palette.get_topic_color(0)


@pytest.mark.parametrize("background", ["#ffffff", "#0e1117"])
def test_colors_contrast_with_light_and_dark_backgrounds(background):
    state_colors = [palette.ACCENT, palette.INFECTED, palette.POSITIVE, palette.NEGATIVE, palette.INHIBITED]
    assert min(compute_contrast_ratio(color, background) for color in state_colors) >= 3
    assert min(compute_contrast_ratio(palette.get_topic_color(topic), background) for topic in range(24)) >= 1.9


def test_unknown_shape_is_rejected_with_valid_choices():
    with pytest.raises(InputError) as error:
        NodeGroup("Stars", "gold", "star")
    assert error.value.code == "unknown_choice"
    assert error.value.values["value"] == "star"
    assert "diamond" in error.value.values["choices"]


@pytest.mark.parametrize("group_index", [-2, 1])
def test_out_of_range_group_index_is_rejected(group_index):
    with pytest.raises(InputError) as error:
        Coloring([GROUP], np.array([0, group_index]))
    assert error.value.code == "out_of_range"
    assert error.value.values == {"low": -1, "high": 0}


def test_intensities_of_wrong_length_are_rejected():
    with pytest.raises(InputError) as error:
        Coloring([GROUP], np.array([0, 0]), intensities=np.array([0.5]))
    assert error.value.code == "length_mismatch"


@pytest.mark.parametrize(
    "scene",
    [
        Scene(base=Coloring([GROUP], np.zeros(4, int))),
        Scene(highlight=Coloring([GROUP], np.zeros(2, int))),
        Scene(markers=[Marker(3, "Index too large")]),
        Scene(tooltips={-1: "Negative index"}),
        Scene(focus=3),
        Scene(cascade=Cascade(build_network("ab", "ac"), np.array([0]), np.zeros(1), np.array([-1]), np.array([1]))),
    ],
)
def test_scene_of_other_network_is_rejected(scene):
    with pytest.raises(InputError) as error:
        scene.validate_network(build_network("ab", "bc"))
    assert error.value.code == "network_mismatch"
