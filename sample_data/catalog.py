"""The built-in sample datasets."""

from dataclasses import dataclass
from pathlib import Path

SAMPLE_DIRECTORY = Path(__file__).parent
EXAMPLE_FILE = "town/example.json"
EXAMPLE_MESSAGES = ("What a goal in the football cup final", "A comet in the sky: bring a telescope")


@dataclass(frozen=True)
class Sample:
    """A sample dataset, with the settings that the pages start from.

    Attributes
    ----------
    title : str
        The display name. Share links store it, so it must never change.
    description : str
        A sentence for the sample picker.
    edges_file, nodes_file, ratings_file, cascades_file : str
        Paths relative to `SAMPLE_DIRECTORY`. Only the first is required.
    is_inferred : bool
        Whether `edges_file` is the stored result of `infer_network` on the cascades.
    k : int
        The number of topics.
    message, sources, max_infected : optional
        The settings of the Cascade page.
    """

    title: str
    description: str
    edges_file: str
    nodes_file: str | None = None
    ratings_file: str | None = None
    cascades_file: str | None = None
    is_inferred: bool = False
    k: int = 10
    message: str | None = None
    sources: tuple[str, ...] = ()
    max_infected: int | None = None

    def get_network_paths(self, directory: Path = SAMPLE_DIRECTORY) -> tuple[Path, Path | None]:
        """Return the `edges` and `nodes` arguments of `read_network`."""
        return directory / self.edges_file, directory / self.nodes_file if self.nodes_file else None


DEFAULT_SAMPLE = Sample(
    "Small town (synthetic)",
    "300 accounts in six circles of friends, with their posts, their ratings and the stories that they passed on.",
    edges_file="town/edges.csv",
    nodes_file="town/nodes.csv",
    ratings_file="town/ratings.csv",
    cascades_file="town/cascades.csv",
    k=6,
    message=EXAMPLE_MESSAGES[0],
    sources=("town_crier",),
    max_infected=70,
)
_BLOCK_MODEL_SAMPLE = Sample(
    "Block model (synthetic)",
    "3,000 nodes with posts on ten subjects: the size of the network in Zang et al.",
    edges_file="block_model/edges.csv",
    nodes_file="block_model/nodes.csv.gz",
    max_infected=500,
)
_LES_MISERABLES_SAMPLE = Sample(
    "Les Misérables",
    "77 characters, linked when they share a chapter. Compiled by D. E. Knuth for the Stanford GraphBase (1993).",
    edges_file="les_miserables/edges.csv",
    k=5,
)
POLICY_SAMPLE = Sample(
    "US state policies",
    "The years in which the 50 states adopted 728 policies, from 1691 to 2017. The links are inferred from them. "
    "From the SPID database of Boehmke et al. (2020), by way of the NetworkInference package (MIT licence).",
    edges_file="spid_policies/inferred_edges.csv",
    cascades_file="spid_policies/cascades.csv.gz",
    is_inferred=True,
    k=4,
)
SAMPLES = (DEFAULT_SAMPLE, _BLOCK_MODEL_SAMPLE, _LES_MISERABLES_SAMPLE, POLICY_SAMPLE)
