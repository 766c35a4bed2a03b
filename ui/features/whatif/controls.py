"""The What-if page's widget labels, by the name of the engine parameter that each sets."""

from ui.components.error_text import Control

CONTROLS = {
    "goal": Control("Outcome"),
    "horizon": Control("Horizon"),
    "k": Control("Nodes to suggest"),
    "others": Control("Cut links to"),
    "some": Control("Cut links from"),
    "strength": Control("Strength"),
}
