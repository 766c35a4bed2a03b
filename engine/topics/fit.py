"""Fitting of topics to the text of a network's nodes, or to its communities."""

from dataclasses import replace

import numpy as np

from engine.data.network import Network
from engine.parameters import validate_integer
from engine.progress import Progress, report_progress, scale_progress
from engine.randomness import Rng, create_generator
from engine.topics.imputation import impute_interests
from engine.topics.text.corpus import build_corpus, select_text_column
from engine.topics.topics import Topics

MIN_TOPICS = 2
MAX_TOPICS = 100


def fit_topics(
    network: Network, k: int = 10, *, column: str | None = None, rng: Rng = 0, progress: Progress = None
) -> Topics:
    """Fit latent Dirichlet allocation (LDA) to a text column of the node table.

    The interests of nodes without usable text are imputed from their neighbors. If the network has no text column, the
    result is that of `community_topics`.

    Parameters
    ----------
    network : Network
        The network whose node table holds the text.
    k : int, default 10
        The number of topics, from 2 to 100.
    column : str, optional
        The text column. By default "text", or else the column with the most words per cell.
    rng : int or Generator, default 0
        The random seed or generator.
    progress : callable, optional
        Called with the completed fraction. Returning False raises `Stopped`.

    Returns
    -------
    Topics
        The topics, in order of descending share.

    References
    ----------
    Blei, Ng and Jordan (2003). Latent Dirichlet allocation.

    Examples
    --------
    >>> import networkx as nx
    >>> graph = nx.path_graph(2)
    >>> nx.set_node_attributes(graph, {0: "apples pears plums", 1: "engines wheels brakes"}, "text")
    >>> sorted(fit_topics(Network.from_networkx(graph), k=2).main_topics.tolist())
    [0, 1]
    """
    k = validate_integer("k", k, low=MIN_TOPICS, high=MAX_TOPICS)
    column = select_text_column(network, column)
    if column is None:
        return community_topics(network, k, rng=rng, progress=progress)
    # Imported on first use, because scikit-learn is slow to import.
    from engine.topics.lda import fit_lda

    corpus = build_corpus(network, column, scale_progress(progress, 0, 0.25))
    corpus.validate_topic_count(k)
    seed = int(create_generator(rng).integers(2**32))
    document_mixes, word_weights = fit_lda(corpus.counts, k, seed, scale_progress(progress, 0.25, 1))

    has_text = corpus.node_documents >= 0
    node_mixes = document_mixes[corpus.node_documents[has_text]]
    topic_order = np.argsort(-node_mixes.sum(axis=0), kind="stable")
    interests = np.zeros((network.n_nodes, k))
    interests[has_text] = node_mixes[:, topic_order]
    imputation = impute_interests(network, interests, has_text)
    topics = Topics(
        fingerprint=network.fingerprint,
        interests=imputation.interests,
        names=(),
        origin="text",
        vocabulary=corpus.vocabulary,
        word_weights=word_weights[topic_order],
        word_counts=np.where(has_text, corpus.counts.sum(axis=1)[corpus.node_documents], 0).astype(np.int64),
        neighbor_imputed_count=imputation.neighbor_imputed_count,
        mean_imputed_count=imputation.mean_imputed_count,
        column=column,
    )
    report_progress(progress, 1)
    names = [", ".join(topics.top_words(topic, 3, terse=True)) for topic in range(k)]
    return replace(topics, names=_disambiguate_names(names))


def community_topics(network: Network, k: int = 10, *, rng: Rng = 0, progress: Progress = None) -> Topics:
    """Derive one topic from each of the largest Louvain communities, as a substitute for text.

    A node's interests are the mean of its own community indicator and the weighted mean of its neighbors' indicators.

    Parameters
    ----------
    network : Network
        The network to partition. Link direction is ignored.
    k : int, default 10
        The maximum number of topics, from 2 to 100.
    rng : int or Generator, default 0
        The random seed or generator.
    progress : callable, optional
        Called with the completed fraction. Returning False raises `Stopped`.

    Returns
    -------
    Topics
        Topics with `origin == "communities"` and no vocabulary.

    References
    ----------
    Blondel, Guillaume, Lambiotte and Lefebvre (2008). Fast unfolding of communities in large networks.

    Examples
    --------
    >>> import networkx as nx
    >>> community_topics(Network.from_networkx(nx.barbell_graph(6, 0))).names
    ('Community 1', 'Community 2')
    """
    # Imported on first use, to keep the import of this module fast.
    from engine.graph.communities import detect_communities

    k = validate_integer("k", k, low=MIN_TOPICS, high=MAX_TOPICS)
    report_progress(progress, 0)
    membership = detect_communities(network, rng=rng)
    k = min(k, int(membership.max()) + 1)
    report_progress(progress, 0.8)
    indicators = (membership[:, None] == np.arange(k)).astype(np.float64)
    indicators = impute_interests(network, indicators, membership < k).interests
    adjacency = network.to_symmetric_adjacency()
    degrees = adjacency.sum(axis=1)
    interests = indicators * np.where(degrees > 0, degrees, 1)[:, None] + adjacency @ indicators
    return Topics(
        fingerprint=network.fingerprint,
        interests=interests / interests.sum(axis=1, keepdims=True),
        names=tuple(f"Community {topic + 1}" for topic in range(k)),
        origin="communities",
        vocabulary=(),
        word_weights=np.empty((k, 0)),
        word_counts=np.zeros(network.n_nodes, np.int64),
    )


def _disambiguate_names(names: list[str]) -> tuple[str, ...]:
    return tuple(name if names.count(name) == 1 else f"{name} ({index + 1})" for index, name in enumerate(names))
