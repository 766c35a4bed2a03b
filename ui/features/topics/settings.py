"""The settings of the Topics page."""

from dataclasses import dataclass, field

import engine
from engine.data.network import Network
from engine.topics.community_match import CommunitySample, sample_community
from engine.topics.fit import MAX_TOPICS, MIN_TOPICS
from engine.topics.text.corpus import select_text_column
from ui.state.workspace import Workspace

_DEFAULT_TOPIC_COUNT = 10
_MIN_NODES_PER_TOPIC = 10


@dataclass
class CommunityName:
    """A user's name for a community, identified by its members because its index depends on the link settings."""

    name: str
    community: CommunitySample


@dataclass
class TopicSettings:
    k: int = 0  # 0 selects the default for the data
    column: str | None = None  # None derives the topics from communities
    suggest_k: bool = False
    custom_names: dict[str, list[str]] = field(default_factory=dict)  # keyed by the newline-joined automatic names
    community_names: list[CommunityName] = field(default_factory=list)  # the most recent last

    def adapt_to_data(self, workspace: Workspace) -> None:
        """Replace `k` and `column` with the defaults for the data if either is invalid for it."""
        network = workspace.network
        if not MIN_TOPICS <= self.k <= MAX_TOPICS or self.column not in (None, *network.nodes.columns):
            sample = workspace.dataset.sample
            default_k = min(_DEFAULT_TOPIC_COUNT, max(MIN_TOPICS, network.n_nodes // _MIN_NODES_PER_TOPIC))
            self.k = sample.k if sample else default_k
            self.column = select_text_column(network)
        self._migrate_community_names(network)

    def _migrate_community_names(self, network: Network) -> None:
        """Convert names that older files store by community index to `community_names`."""
        for key in [key for key in self.custom_names if key.startswith("Community 1\n")]:
            names = self.custom_names.pop(key)
            automatic_names = key.split("\n")
            membership = engine.community_topics(network, min(len(automatic_names), MAX_TOPICS)).main_topics
            for community, (name, automatic_name) in enumerate(zip(names, automatic_names, strict=False)):
                if name != automatic_name:
                    self.community_names.append(CommunityName(name, sample_community(network, membership, community)))
