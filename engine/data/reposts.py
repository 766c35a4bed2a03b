"""A log of posts and reposts, with the network and the cascades derived from it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.data.cascade import UNKNOWN, Cascade
from engine.data.cascades import Cascades, mark_earliest_as_sources
from engine.data.diagnostics import DiagnosticReport
from engine.data.link_history import RepostHistory
from engine.data.links import Links
from engine.data.network import Network
from engine.data.time_scale import TimeLike
from engine.errors import InputError, ParameterName
from engine.formatting import format_count, quote_text

_MAX_PHRASE_LENGTH = 2_000
# Scripts without spaces are excluded, because a word may start anywhere in them.
_WORD_CHARACTERS = r"\p{Latin}\p{Greek}\p{Cyrillic}\p{Arabic}\p{Hebrew}\p{Devanagari}\pN_"


@dataclass(frozen=True, eq=False, repr=False)
class RepostLog:
    """A log of posts and reposts. Returned by `read_reposts`.

    Attributes
    ----------
    network : Network
        The accounts, linked by their reposts or by a follower network.
    cascades : Cascades
        The cascades of the original posts.
    posts : DataFrame
        The columns post, user, time, text, urls, from_user, original and kind, sorted by time. `original` is the post
        that started the row's cascade. `kind` is "post", "repost", or "inferred" for an original that is known only
        through its reposts.
    credits_original : bool
        Whether reposts name the original author instead of the account that passed the post on.
    uses_follower_network : bool
        Whether the links come from a follower network instead of the reposts.
    """

    network: Network
    cascades: Cascades
    posts: pd.DataFrame
    credits_original: bool
    uses_follower_network: bool

    def __post_init__(self) -> None:
        if self.network.link_history is None:
            object.__setattr__(self, "network", self.attach_link_history(self.network))

    def __repr__(self) -> str:
        return f"<RepostLog: {format_count(len(self.posts), 'post')}, {format_count(len(self.cascades), 'cascade')}>"

    @property
    def report(self) -> DiagnosticReport:
        """What the reader skipped, merged or assumed."""
        return self.cascades.report

    def get_user_posts(self, user: str) -> list[tuple[float, str]]:
        """Return the time and the text of each post by `user` that has text."""
        rows, times, texts = self._user_post_index
        return [(float(times[row]), text) for row in rows.get(user, ()) if (text := texts[row])]

    @cached_property
    def _user_post_index(self) -> tuple[dict[Any, Any], FloatArray, pd.api.extensions.ExtensionArray]:
        return self.posts.groupby("user", sort=False).indices, self.posts["time"].to_numpy(), self.posts["text"].array

    def find_original_posts(self, cascade: Cascade) -> pd.DataFrame:
        """Return the user, time and kind of the posts, other than reposts, with which nodes joined `cascade`."""
        adoptions = pd.DataFrame({"user": cascade.infected, "time": cascade.times})
        posts = self.posts.loc[self.posts["kind"] != "repost", ["user", "time", "kind"]]
        return posts.merge(adoptions).drop_duplicates("user")

    def before(self, time: TimeLike) -> Network:
        """Return the network with only the links and text from before `time`. Undated follower links all stay."""
        cutoff_time = self.cascades.clock.parse_time("time", time)
        network = self.network.restrict_links(cutoff_time)
        texts = join_node_texts(self.posts[self.posts["time"] < cutoff_time], network.ids)
        return replace(network, _nodes=network.nodes.assign(text=texts).reset_index(drop=True), diagnostics=())

    def attach_link_history(self, network: Network) -> Network:
        """Return `network` with the time of each link, if its links are this log's reposts; otherwise as it is.

        The links may be flipped or without weights.
        """
        if self.uses_follower_network or network.link_history is not None or network.ids != self.network.ids:
            return network
        history = self.network.link_history or self._build_link_history()
        for oriented in (history, history.reverse_links()):
            for candidate in (oriented, replace(oriented, weighted=False)):
                if network.directed and all(map(np.array_equal, candidate.build_links(), network.links)):
                    return replace(network, link_history=candidate)
        return network

    def _build_link_history(self) -> RepostHistory:
        tails, heads, _ = build_repost_links(self.posts, self.network.ids)
        return RepostHistory(
            tails=tails,
            heads=heads,
            times=self.posts["time"].to_numpy()[self.posts["from_user"] != ""],
            cascade_indptr=self.cascades.indptr,
            cascade_nodes=self.network.get_indices(self.cascades.node_ids)[self.cascades.nodes],
            cascade_start_times=self.cascades.times[self.cascades.indptr[:-1]],
            clock=self.cascades.clock,
        )

    def sharing(self, phrase: str) -> Cascades:
        """Return one cascade, named `phrase`, of the posts that contain a URL, hashtag or phrase, and their reposts."""
        pattern = _build_search_pattern(phrase)
        is_match = _match_texts(self.posts["text"], pattern) | _match_texts(self.posts["urls"], pattern)
        # Platforms truncate the text of a repost, so reposts are also matched through their original.
        posts = self.posts[is_match | compute_membership_mask(self.posts["original"], self.posts["post"][is_match])]
        if posts.empty:
            raise InputError(
                f"No post contains {quote_text(phrase)}. Try a whole word, a #hashtag or a URL.",
                code="phrase_not_found",
                parameters=["phrase"],
            )
        nodes, ids = pd.factorize(posts["user"])
        cascade_indices = np.zeros(len(posts), np.int32)
        times = posts["time"].to_numpy()
        parents = np.where(
            posts["kind"] == "repost",
            get_credited_parents(posts, ids, self.credits_original),
            mark_earliest_as_sources(cascade_indices, times),
        )
        result = Cascades.from_rows([phrase], ids.tolist(), cascade_indices, nodes, times, parents, self.cascades.clock)
        return replace(result, report=self.report)


def compute_membership_mask(texts: pd.Series, others: pd.Series) -> BoolArray:
    """Return `texts.isin(others)`, computed in Arrow because pandas converts the strings one at a time."""
    return np.asarray(pc.is_in(pa.array(texts), pa.array(others)), bool)


def get_credited_parents(posts: pd.DataFrame, ids: pd.Index[str], credits_original: bool) -> IntArray:
    """Return the index in `ids` of each post's parent. All are `UNKNOWN` if reposts credit the original author."""
    parents = ids.get_indexer(pd.Index(posts["from_user"]))
    return np.where(credits_original | (parents < 0), UNKNOWN, parents)


def build_repost_links(posts: pd.DataFrame, ids: Sequence[str]) -> Links:
    """Return one link per repost, from the credited account to the reposting account."""
    reposts = posts[posts["from_user"] != ""]
    index = pd.Index(ids)
    return Links(
        tails=index.get_indexer(pd.Index(reposts["from_user"])),
        heads=index.get_indexer(pd.Index(reposts["user"])),
        weights=np.ones(len(reposts)),
    )


def join_node_texts(posts: pd.DataFrame, ids: Sequence[str]) -> pd.api.extensions.ExtensionArray:
    """Return the distinct texts that each of `ids` posted or reposted, joined by newlines."""
    text_posts = posts[posts["text"] != ""].drop_duplicates(["user", "text"])
    users = pd.Index(ids).get_indexer(pd.Index(text_posts["user"]))
    order = np.argsort(users, kind="stable")
    texts = pa.array(text_posts["text"].iloc[order].tolist(), pa.large_string())
    texts_by_user = pa.LargeListArray.from_arrays(np.searchsorted(users[order], np.arange(len(ids) + 1)), texts)
    return pd.array(pc.binary_join(texts_by_user, pa.scalar("\n", pa.large_string())), dtype="str")


def _build_search_pattern(phrase: str) -> str:
    """Return an RE2 pattern that matches `phrase` as a whole URL, hashtag or sequence of words."""
    phrase = unicodedata.normalize("NFC", str(phrase)).encode(errors="replace").decode().strip()
    if not 0 < len(phrase) <= _MAX_PHRASE_LENGTH:
        raise InputError(
            ParameterName("phrase"),
            f" must be a URL, a #hashtag or text of 1 to {_MAX_PHRASE_LENGTH:,} characters.",
            code="invalid_phrase",
        )
    if url := re.fullmatch(r"(?i)(?:https?://(?:www\.)?|www\.)(\S+?)/?", phrase):
        # The path is case-sensitive, because short links may differ only by case.
        host, slash, path = url[1].partition("/")
        return rf"(^|[^\w.-]|www\.)(?i:{re.escape(host)}){slash}{re.escape(path)}/?([?#&]|[.,;:!)\]\"'”]*(\s|$)|\")"

    starts_with_word, ends_with_word = _match_texts(pd.Series([phrase[0], phrase[-1]]), f"[{_WORD_CHARACTERS}]")
    prefix = f"(^|[^{_WORD_CHARACTERS}])" if starts_with_word else ""
    if phrase.startswith("#"):
        suffix = r"([^\pL\pM\pN_]|$)"
    elif ends_with_word:
        suffix = f"([^{_WORD_CHARACTERS}]|$)"
    else:
        suffix = ""
    words = r"[\s\pZ]+".join(map(re.escape, phrase.split()))
    return f"(?i){prefix}{words}{suffix}"


def _match_texts(texts: pd.Series, pattern: str) -> BoolArray:
    return np.asarray(pc.match_substring_regex(pa.array(texts), pattern), bool)
