"""The topic map and the coherence chart."""

import numpy as np
import plotly.graph_objects as go

from engine.arrays import FloatArray
from engine.data.labels import LabelFormatter
from engine.formatting import truncate_text
from engine.topics.suggest import TopicCountSuggestion
from engine.topics.topics import Topics
from engine.views.charts import create_figure, escape_label
from engine.views.palette import ACCENT, get_topic_color
from engine.views.results.topics.summary import format_top_words

_MAX_MARKER_SIZE = 60


def embed_topics(topics: Topics) -> tuple[FloatArray, float]:
    """Return a 2D point per topic by metric MDS of the Hellinger distances, and the relative error of the distances.

    Classical MDS only initializes SMACOF: alone, it collapses the topics that differ along neither of its two axes.
    """
    # Imported on first use, because they are slow to import.
    from scipy.spatial.distance import pdist, squareform
    from sklearn.manifold import smacof

    if topics.origin == "text":
        distributions = topics.word_weights
    else:
        distributions = (topics.interests / topics.interests.sum(axis=0)).T
    centered = np.sqrt(distributions) - np.sqrt(distributions).mean(axis=0)
    distances = pdist(centered)
    if not distances.any():
        return np.zeros((topics.k, 2)), 0.0
    eigenvalues, eigenvectors = np.linalg.eigh(centered @ centered.T)
    initial_points = eigenvectors[:, :-3:-1] * np.sqrt(eigenvalues[:-3:-1].clip(0))
    # Jitter separates coincident points.
    initial_points += np.random.default_rng(0).normal(0, distances.mean() * 1e-4, initial_points.shape)
    points, _ = smacof(squareform(distances), init=initial_points, n_init=1, max_iter=100)
    return points, float(np.linalg.norm(pdist(points) - distances) / np.linalg.norm(distances))


def build_topic_map(topics: Topics, formatter: LabelFormatter) -> go.Figure:
    """Return a bubble chart of `embed_topics`, with areas proportional to the topics' shares."""
    points, _ = embed_topics(topics)
    shares = topics.interests.mean(axis=0)
    sizes = _MAX_MARKER_SIZE * np.sqrt(shares / shares.max())
    figure = create_figure("MDS dimension 1", "MDS dimension 2", height=420)
    for topic in range(topics.k):
        name = formatter.format_topic(topic, topics.names[topic])
        words = format_top_words(topics, topic, 6, formatter)
        figure.add_scatter(
            x=points[topic, :1],
            y=points[topic, 1:],
            name=escape_label(f"{topic + 1}. {truncate_text(name, 45)}"),
            mode="markers+text",
            text=[str(topic + 1)],
            marker={"size": sizes[topic], "color": get_topic_color(topic), "opacity": 0.55},
            textfont={"size": 16, "weight": "bold"},
            hovertemplate=f"{escape_label(name)}: {shares[topic]:.0%}<br>{escape_label(words)}<extra></extra>",
        )
    axis = {"showticklabels": False, "showgrid": False, "zeroline": False}
    legend = {"orientation": "v", "x": 1, "y": 0.5, "yanchor": "middle", "itemsizing": "constant"}
    return figure.update_layout(xaxis=axis, yaxis={**axis, "scaleanchor": "x"}, legend=legend)


def describe_topic_map(topics: Topics) -> str:
    noun = "words" if topics.origin == "text" else "nodes"
    _, error = embed_topics(topics)
    return (
        f"Topics with similar {noun} lie close together, and area shows a topic's share. Multidimensional scaling "
        f"(MDS) distorts the distances by about {error:.0%}, so nearby topics may still differ."
    )


def describe_suggestion(suggestion: TopicCountSuggestion) -> str:
    sample_clause = ""
    if suggestion.sampled_text_count < suggestion.text_count:
        sample_clause = f", fitted to {suggestion.sampled_text_count:,} of the {suggestion.text_count:,} texts"
    return (
        f"Of {min(suggestion.coherence)} to {max(suggestion.coherence)} topics{sample_clause}, {suggestion.k} are the "
        "most coherent: their top words co-occur most often. Where the curve is flat, choose by reading the topics."
    )


def build_coherence_chart(suggestion: TopicCountSuggestion) -> go.Figure:
    topic_counts, scores = zip(*suggestion.coherence.items(), strict=True)
    figure = create_figure("Number of topics", "Coherence (NPMI)", height=220)
    figure.add_scatter(
        x=topic_counts,
        y=scores,
        marker={"size": [16 if k == suggestion.k else 7 for k in topic_counts], "color": ACCENT},
        mode="lines+markers",
        hovertemplate="%{x} topics: %{y:.2f}<extra></extra>",
    )
    return figure.update_xaxes(tickvals=topic_counts)
