"""Reading of repost logs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from engine.data.cascade import SOURCE
from engine.data.cascades import Cascades
from engine.data.diagnostics import Diagnostic, DiagnosticReport
from engine.data.network import Network
from engine.data.reposts import (
    RepostLog,
    build_repost_links,
    compute_membership_mask,
    get_credited_parents,
    join_node_texts,
)
from engine.data.time_scale import TimeScale
from engine.errors import Argument, InputError
from engine.formatting import format_count, format_list, quote_text
from engine.io.columns.selection import OptionalColumn
from engine.io.formats.files import TableInput, attribute_errors_to
from engine.io.formats.tables import read_table
from engine.io.platforms.generic import parse_post_rows
from engine.io.readers.joins import match_ids
from engine.io.readers.networks import read_network
from engine.io.readers.threads import build_threads
from engine.progress import Progress, report_progress, scale_progress

MAX_POSTS = 10_000_000
# On a platform that always credits the original author, a few manual reposts still credit another account.
_MAX_INTERMEDIATE_CREDIT_FRACTION = 0.05


def read_reposts(
    files: TableInput | list[TableInput] | tuple[TableInput, ...],
    *,
    followers: TableInput | Network | None = None,
    user: str | None = None,
    from_user: OptionalColumn = None,
    post: OptionalColumn = None,
    parent: OptionalColumn = None,
    time: str | None = None,
    text: OptionalColumn = None,
    dayfirst: bool | None = None,
    loose_ids: bool = False,
    progress: Progress = None,
) -> RepostLog:
    """Read a log of posts and reposts, and derive its network and cascades.

    Columns that are not given are detected. False disables the detection of an optional column.

    Parameters
    ----------
    files : path, binary file object, TableFile, DataFrame, or a list of these
        The log. A post that is in several files counts once.
    followers : Network, or any input of `read_network`, optional
        The links to use. By default, each credited account links to the accounts that reposted it.
    user, time : str, optional
        The columns with the posting account and the time.
    from_user : str or False, optional
        The column with the account that a repost credits.
    post, parent : str or False, optional
        The columns with the post's id, and with the id of the post that it reposts.
    text : str or False, optional
        The column with the post's text.
    dayfirst : bool, optional
        Whether 01/02/2024 is 1 February. Inferred by default.
    loose_ids : bool, default False
        Whether to match accounts to `followers` regardless of letter case, a leading @ or a trailing .0.
    progress : callable, optional
        Called with the completed fraction.

    Returns
    -------
    RepostLog
        The posts, the network and the cascades. Its `report` lists what was skipped, merged or assumed.

    Raises
    ------
    InputError
        If a file cannot be read or has no reposts. The subclass `AmbiguousDates` means that `dayfirst` is required.

    Examples
    --------
    >>> read_reposts(pd.DataFrame({"user": ["ana", "ben"], "time": [1, 2], "text": ["Ferry!", "RT @ana: Ferry!"]}))
    <RepostLog: 2 posts, 1 cascade>
    """
    if followers is not None and not isinstance(followers, Network):
        followers = read_network(followers, progress=scale_progress(progress, 0, 0.2))
    arguments = {"user": user, "from_user": from_user, "post": post, "parent": parent, "time": time, "text": text}
    file_list = list(files) if isinstance(files, list | tuple) else [files]
    rows, time_scale, diagnostics = _read_post_rows(
        file_list, arguments, followers, dayfirst, scale_progress(progress, 0.2, 0.6)
    )
    posts = build_threads(rows, diagnostics)
    report_progress(progress, 0.8)

    leading_diagnostics = []
    if followers is not None:
        posts, match_diagnostic = _match_accounts(posts, followers, loose_ids)
        leading_diagnostics.append(match_diagnostic)
    accounts = _get_accounts(posts)
    credits_original = detect_original_credits(posts)
    if credits_original:
        leading_diagnostics.append(_build_route_diagnostic(has_followers=followers is not None))
    cascades = _build_cascades(posts, accounts, time_scale, credits_original, diagnostics)
    if followers is None:
        network = _build_repost_network(posts, accounts)
    else:
        network = _extend_follower_network(followers, posts, accounts)
    report_progress(progress, 1)
    return RepostLog(
        network=network,
        cascades=replace(cascades, report=DiagnosticReport((*leading_diagnostics, *diagnostics))),
        posts=posts,
        credits_original=credits_original,
        uses_follower_network=followers is not None,
    )


def _read_post_rows(
    files: Sequence[TableInput],
    column_arguments: dict[str, OptionalColumn],
    followers: Network | None,
    dayfirst: bool | None,
    progress: Progress,
) -> tuple[pd.DataFrame, TimeScale, list[Diagnostic]]:
    """Return the concatenated rows of `files`, their common time scale and their diagnostics."""
    if not files:
        raise InputError("At least one file of posts is required.", code="no_files", parameters=["files"])
    follower_ids = pa.array(followers.ids if followers else (), pa.string())
    frames = []
    time_scales = set()
    diagnostics = []
    for index, file in enumerate(files):
        report_progress(progress, index / len(files))
        with attribute_errors_to(file):
            table = read_table(file, MAX_POSTS, expected_columns=column_arguments.values())
            rows, time_scale = parse_post_rows(table, column_arguments, follower_ids, dayfirst)
        frames.append(rows.to_frame(table))
        time_scales.add(time_scale)
        diagnostics += table.diagnostics
        if sum(map(len, frames)) > MAX_POSTS:
            raise InputError(
                f"The files exceed the limit of {MAX_POSTS:,} rows in total. Load fewer files.",
                code="too_many_lines",
                values={"limit": MAX_POSTS},
            )
    if len(time_scales) > 1:
        kinds = format_list(sorted(quote_text(time_scale.kind) for time_scale in time_scales))
        raise InputError(
            f"The files have different kinds of time: {kinds}. Use one kind in all of them.", code="time_scale_mismatch"
        )
    return pd.concat(frames, ignore_index=True), time_scales.pop(), diagnostics


def _get_accounts(posts: pd.DataFrame) -> pd.Index:
    """Return the accounts that post, followed by those that are only credited."""
    credits = posts["from_user"]
    return pd.Index(pd.concat([posts["user"], credits[credits != ""]]).unique())


def _match_accounts(posts: pd.DataFrame, followers: Network, loose_ids: bool) -> tuple[pd.DataFrame, Diagnostic]:
    """Return `posts` with the follower network's spelling of each matched account, and the match rate."""
    accounts = _get_accounts(posts).tolist()
    matched_ids, diagnostic = match_ids(accounts, followers.ids, "account", "the follower network", loose_ids=loose_ids)
    spellings = pd.Series(["", *matched_ids], index=["", *accounts])
    return posts.assign(user=posts["user"].map(spellings), from_user=posts["from_user"].map(spellings)), diagnostic


def detect_original_credits(posts: pd.DataFrame) -> bool:
    """Return whether almost every repost credits the author of the original and not an intermediate account."""
    reposts = posts[(posts["from_user"] != "") & (posts["from_user"] != posts["user"])]
    original_authors = posts["user"].set_axis(pd.Index(posts["post"])).reindex(reposts["original"])
    intermediate_count = (original_authors.array != reposts["from_user"].array).sum()
    return bool(intermediate_count <= _MAX_INTERMEDIATE_CREDIT_FRACTION * len(reposts))


def _build_route_diagnostic(has_followers: bool) -> Diagnostic:
    message = "Reposts credit the original author, not whoever passed the post on, so the real route is unknown"
    if not has_followers:
        message += ". The links show who reposted whom: load a follower network to see who could have seen what"
    return Diagnostic("assumed", message, code="route_unknown")


def _build_cascades(
    posts: pd.DataFrame,
    accounts: pd.Index,
    time_scale: TimeScale,
    credits_original: bool,
    diagnostics: list[Diagnostic],
) -> Cascades:
    """Return a cascade for each original that another account reposted. Report the other originals."""
    reposts_another_account = (posts["kind"] == "repost") & (posts["from_user"] != posts["user"])
    if not reposts_another_account.any():
        raise InputError(
            "No row reposts another account. Set ",
            Argument("parent"),
            " to the column that names the reposted post, or ",
            Argument("from_user"),
            " to the one that names its author. A table of plain posts loads as the node table, beside a network.",
            code="no_reposts",
        )
    is_in_cascade = compute_membership_mask(posts["original"], posts["original"][reposts_another_account])
    if unshared_count := int((~is_in_cascade & (posts["kind"] == "post")).sum()):
        message = f"Made no cascade of {format_count(unshared_count, 'post')} that nobody else reposted"
        diagnostics.append(Diagnostic("assumed", message, code="posts_without_reposts"))
    posts = posts[is_in_cascade]
    cascade_indices, names = pd.factorize(posts["original"])
    nodes = accounts.get_indexer(pd.Index(posts["user"]))
    parents = np.where(posts["kind"] == "repost", get_credited_parents(posts, accounts, credits_original), SOURCE)
    times = posts["time"].to_numpy()
    return Cascades.from_rows(names.tolist(), accounts.tolist(), cascade_indices, nodes, times, parents, time_scale)


def _build_repost_network(posts: pd.DataFrame, accounts: pd.Index) -> Network:
    ids = accounts.tolist()
    nodes = pd.DataFrame({"text": join_node_texts(posts, ids)})
    return Network.from_links(ids, build_repost_links(posts, ids), directed=True, nodes=nodes)


def _extend_follower_network(followers: Network, posts: pd.DataFrame, accounts: pd.Index) -> Network:
    """Return `followers` with the text of `posts`, and with the log's other accounts as isolated nodes."""
    ids = [*followers.ids, *accounts[followers.get_indices(accounts) < 0]]
    nodes = followers.nodes.rename(columns={"text": "text (yours)"}).reindex(ids)
    return Network.from_links(
        ids,
        followers.links,
        directed=followers.directed,
        nodes=nodes.assign(text=join_node_texts(posts, ids)),
        diagnostics=followers.diagnostics,
    )
