"""The palette of the graph view and the charts. Its colors are legible on light and dark backgrounds."""

ACCENT = "#2b7fd0"
INFECTED = "#e0482b"
POSITIVE = "#1f83d6"
NEGATIVE = "#e0482b"
INHIBITED = "#b88700"
OTHER = "#8791a0"  # shared by infrequent categories
SEQUENTIAL_COLORS = ("#c9b458", "#62b08c", "#2f96c4", "#5a62d0", "#a3249b")  # from low (light) to high (dark)

# The first eight have distinct hues, none of them that of INFECTED. Later colors are harder to distinguish.
_TOPIC_COLORS = (
    "#3d8fe0", "#e69f00", "#009e73", "#9c3c90", "#f096be", "#7a5230", "#4cc4dc", "#b4bc48",
    "#6054c0", "#a83c48", "#c8a4fc", "#30786c", "#84cc84", "#906cb4", "#548400", "#b08c6c",
    "#e46c78", "#909cfc", "#b45484", "#cc8430", "#386890", "#807828", "#c06ccc", "#6078e4",
)  # fmt: skip


def get_topic_color(index: int) -> str:
    """Return the color of the topic or category with the zero-based `index`. Colors repeat after 24."""
    return _TOPIC_COLORS[index % len(_TOPIC_COLORS)]
