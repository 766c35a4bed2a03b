"""Simulation helpers shared by the lessons."""

from collections.abc import Iterator, Sequence

from engine.data.network import Network
from engine.progress import Progress, report_progress
from engine.spread.models.base import Model
from engine.spread.simulate import find_typical_seed, simulate
from engine.views.scene import Scene


def iterate_with_progress[T](items: Sequence[T], progress: Progress) -> Iterator[T]:
    """Yield `items`, and report the completed fraction before each."""
    for index, item in enumerate(items):
        report_progress(progress, index / len(items))
        yield item


def build_typical_run_scene(network: Network, model: Model, sources: Sequence[str]) -> Scene:
    """Return a scene that plays a run of typical size."""
    cascade = simulate(network, model, sources, rng=find_typical_seed(network, model, sources))
    return Scene(cascade=cascade, autoplay=True)
