"""The labels and help texts of the controls on an upload card, by reader parameter."""

from dataclasses import replace
from typing import NamedTuple

from engine.io.readers.content_detection import ContentKind
from ui.components.error_text import Control, Controls


class ColumnControl(NamedTuple):
    """A select box that assigns a column to a reader's parameter."""

    label: str
    help: str
    is_optional: bool = False


KIND_LABELS: dict[ContentKind, str] = {
    "links": "Edge list or graph",
    "nodes": "Node table or posts",
    "ratings": "Ratings",
    "cascades": "Observed cascades",
    "log": "Repost log",
}
_TIME_CONTROL = ColumnControl("Time", "A date, a Unix time or a step number.")
COLUMN_CONTROLS: dict[ContentKind, dict[str, ColumnControl]] = {
    "links": {
        "source": ColumnControl("Source", "The node at which each link starts."),
        "target": ColumnControl("Target", "The node at which each link ends."),
        "weight": ColumnControl("Weight", "The strength of each link.", is_optional=True),
    },
    "nodes": {"node_id": ColumnControl("Node id", "The column whose values appear in the links.")},
    "ratings": {
        "user": ColumnControl("User", "Who gave the rating."),
        "item": ColumnControl("Item", "What was rated."),
        "rating": ColumnControl("Rating", "A number, stars, or words such as like and dislike."),
        "time": _TIME_CONTROL,
    },
    "cascades": {
        "cascade": ColumnControl("Cascade", "The message or item that spread."),
        "node": ColumnControl("Node", "Who adopted it."),
        "time": _TIME_CONTROL,
        "parent": ColumnControl("Parent", "The node from which it reached this one.", is_optional=True),
    },
    "log": {
        "user": ColumnControl("User", "The account that posted or reposted."),
        "time": _TIME_CONTROL,
        "text": ColumnControl("Text", "The content of the post.", is_optional=True),
        "from_user": ColumnControl("Credited account", "The account that a repost names.", is_optional=True),
        "post": ColumnControl("Post id", "The post's own id.", is_optional=True),
        "parent": ColumnControl("Parent post id", "The id of the post that was reposted.", is_optional=True),
    },
}
_OPTION_CONTROLS = {
    "sheet": Control("Sheet"),
    "header": Control("First row", {True: "Column names", False: "Data"}),
    "directed": Control("Direction", {True: "Directed", False: "Undirected"}),
    "dayfirst": Control("Date order", {True: "Day first", False: "Month first"}),
    "negative_up_to": Control("Negative threshold"),
    "loose_ids": Control("Loose id matching"),
}
OPTION_HELP = {
    "sheet": "The sheet of the workbook to read.",
    "header": "Whether the first row is a header.",
    "directed": "A directed link carries influence one way, and an undirected link both ways.",
    "dayfirst": "Whether 01/02/2024 is 1 February or January 2.",
    "negative_up_to": "Ratings up to and including this value count as negative.",
    "loose_ids": "Match ids that differ only by letter case, a leading @ or a trailing .0.",
}


def get_card_controls(kind: ContentKind, location: str = "") -> Controls:
    """Return the controls on the card of a file of this `kind`. Text outside the card passes their `location`."""
    controls = _OPTION_CONTROLS | {name: Control(control.label) for name, control in COLUMN_CONTROLS[kind].items()}
    return {name: replace(control, location=location) for name, control in controls.items()}
