from collections import Counter

from hypothesis import given

from engine.opinion.exposures import build_exposures
from engine.opinion.history import RatingHistory
from tests.support.factories.networks import build_network
from tests.support.factories.ratings import make_ratings, rated_networks
from tests.support.reference.opinion import Exposure, enumerate_exposures


def count_exposures(network, ratings, merge=False):
    """Return the multiset of exposures that `build_exposures` gives over two blocks of nodes."""
    history = RatingHistory.from_ratings(network, ratings)
    arcs = network.arcs
    counts = Counter()
    for block in (range(1), range(1, network.n_nodes)):
        exposures = build_exposures(history, block, merge=merge)
        for index, node in enumerate(exposures.get_nodes(block)):
            neighbor_ids = network.ids_of(arcs.tails[arcs.in_arcs[arcs.in_indptr[node] :]])
            slots = exposures.slots[exposures.indptr[index] : exposures.indptr[index + 1]]
            exposure = Exposure(
                node=network.ids[node],
                item=None if merge else history.item_ids[exposures.items[index]],
                activated=exposures.activated[index],
                neighbors=frozenset((neighbor_ids[slot // 2], slot % 2 == 0) for slot in slots),
            )
            counts[exposure] += exposures.counts[index]
    return counts


@given(rated_networks())
def test_exposures_match_reference(rated_network):
    network, rows = rated_network
    ratings = make_ratings(rows)
    assert count_exposures(network, ratings) == Counter(enumerate_exposures(network, ratings))


@given(rated_networks())
def test_merge_discards_only_the_item(rated_network):
    network, rows = rated_network
    ratings = make_ratings(rows)
    expected = Counter(exposure._replace(item=None) for exposure in enumerate_exposures(network, ratings))
    assert count_exposures(network, ratings, merge=True) == expected


def test_simultaneous_ratings_are_not_exposures():
    ratings = make_ratings([("a", "x", 5, 1), ("b", "x", 5, 1)])
    assert not count_exposures(build_network("ab"), ratings)
