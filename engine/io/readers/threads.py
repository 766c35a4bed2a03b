"""Reconstruction of repost threads: the parent of each repost, and the original at the root of its cascade.

Each step takes and returns a DataFrame of posts with the columns of `PostRows.to_frame`, and appends its assumptions
to `diagnostics`.
"""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.arrays import BoolArray, IntArray
from engine.data.diagnostics import Diagnostic, DiagnosticKind
from engine.data.reposts import compute_membership_mask
from engine.formatting import format_count
from engine.io.columns.loose_ids import normalize_ids
from engine.io.formats.arrow import to_mask
from engine.io.platforms.post_rows import ZERO_IDS

_POST_COLUMNS = ["post", "user", "time", "text", "urls", "from_user", "original", "kind"]
_RT_HANDLE_PATTERN = "^RT[ \u00a0]@(?P<handle>[\\w.]*\\w)"
_RT_PREFIX_PATTERN = "^(RT[ \u00a0]@[\\w.]+:?[ \u00a0]?)+"
_LONG_PREFIX_LENGTH = 100  # platforms truncate the text of a repost slightly after this many characters
_SHORT_PREFIX_LENGTH = 15


def build_threads(rows: pd.DataFrame, diagnostics: list[Diagnostic]) -> pd.DataFrame:
    """Return the table `RepostLog.posts` for the concatenated `rows` of all files."""
    posts = _clear_zero_parents(rows).sort_values("time", kind="stable", ignore_index=True)
    posts = _drop_duplicates(posts, diagnostics)
    posts = _extract_credits(posts, diagnostics)
    posts = _normalize_credits(posts, diagnostics)
    posts = _assign_unique_ids(posts, diagnostics)
    posts = _infer_parents(posts, diagnostics)
    posts = _add_missing_originals(posts, diagnostics)
    parents, roots = _resolve_ancestry(posts, diagnostics)

    is_repost = parents >= 0
    parent_authors = posts["user"].array.take(parents)
    posts = posts.assign(
        from_user=posts["from_user"].where(posts["from_user"] != "", parent_authors).where(is_repost, ""),
        original=posts["post"].array.take(roots),
        kind=np.where(is_repost, "repost", np.where(posts["line"].isna(), "inferred", "post")),
    )
    posts = posts.iloc[np.lexsort((is_repost, posts["time"]))]
    return posts.loc[posts["user"] != "", _POST_COLUMNS].reset_index(drop=True)


def _build_diagnostics(
    posts: pd.DataFrame, row_mask: BoolArray | pd.Series, kind: DiagnosticKind, template: str, noun: str, *, code: str
) -> list[Diagnostic]:
    """Return one diagnostic per file for the rows in `row_mask`. The count of `noun` replaces {} in `template`."""
    locations = posts.loc[row_mask, ["file", "sheet", "line"]].dropna()
    return [
        Diagnostic(
            kind,
            template.format(format_count(len(lines), noun)),
            lines=tuple(sorted(map(int, lines))),
            file=str(file_name),
            sheet=str(sheet),
            code=code,
        )
        for (file_name, sheet), lines in locations.groupby(["file", "sheet"], sort=False)["line"]
    ]


def _clear_zero_parents(posts: pd.DataFrame) -> pd.DataFrame:
    """Treat a parent id of 0 as missing, unless a post has that id."""
    if to_mask(pc.is_in(ZERO_IDS, pa.array(posts["post"]))).any():
        return posts
    is_zero = to_mask(pc.is_in(pa.array(posts["parent"]), ZERO_IDS))
    return posts.assign(parent=posts["parent"].mask(is_zero, ""))


def _drop_duplicates(posts: pd.DataFrame, diagnostics: list[Diagnostic]) -> pd.DataFrame:
    """Drop repeated posts, identified by id and user or, if they have no id, by content."""
    has_duplicate_content = posts.duplicated(["user", "time", "text", "from_user", "parent"])
    is_duplicate = posts.duplicated(["post", "user"]).where(posts["post"] != "", has_duplicate_content)
    template = "Left out {} that the log already has"
    diagnostics += _build_diagnostics(posts, is_duplicate, "merged", template, "post", code="duplicate_posts")
    return posts[~is_duplicate].reset_index(drop=True)


def _extract_credits(posts: pd.DataFrame, diagnostics: list[Diagnostic]) -> pd.DataFrame:
    """Fill `from_user` from a leading "RT @handle" where a post has neither a credit nor a known parent."""
    if posts["user"].str.isdigit().mean() >= 0.5:  # a handle cannot match numeric account ids
        return posts
    matches = pc.extract_regex(pa.array(posts["text"]), _RT_HANDLE_PATTERN)
    handles = pc.struct_field(matches, "handle").fill_null("").to_pandas()
    lacks_parent = (posts["parent"] == "") | ~compute_membership_mask(posts["parent"], posts["post"])
    uses_handle = (posts["from_user"] == "") & (handles != "") & lacks_parent
    template = "Took the account that is credited from “RT @name” in {}"
    diagnostics += _build_diagnostics(posts, uses_handle, "assumed", template, "post", code="credit_from_text")
    return posts.assign(from_user=posts["from_user"].mask(uses_handle, handles))


def _normalize_credits(posts: pd.DataFrame, diagnostics: list[Diagnostic]) -> pd.DataFrame:
    """Replace each `from_user` with the spelling of the account that it matches loosely, if that is unambiguous."""
    credits = posts["from_user"]
    users = pd.Series(posts["user"].unique())
    users_by_key = _index_by_loose_key(users)
    unambiguous_users = users_by_key[~users_by_key.index.duplicated(keep=False)]
    spellings = pd.concat([unambiguous_users, _get_non_posting_accounts(credits, users)])
    normalized_credits = _get_loose_keys(credits).map(spellings)
    is_changed = normalized_credits.notna() & (normalized_credits != credits) & (credits != "")
    template = "Matched the credit in {} to an account that differs only by letter case, a leading @ or a trailing .0"
    diagnostics += _build_diagnostics(posts, is_changed, "merged", template, "repost", code="credits_matched_loosely")
    return posts.assign(from_user=credits.mask(is_changed, normalized_credits))


def _get_non_posting_accounts(credits: pd.Series, users: pd.Series) -> pd.Series:
    """Return the most frequent spelling of each account that is in `credits` but not in `users`, by loose key."""
    accounts = pd.Series(credits.value_counts().index)
    accounts = accounts[~compute_membership_mask(_get_loose_keys(accounts), _get_loose_keys(users))]
    if not users.str.startswith("@").any():
        accounts = accounts.str.removeprefix("@")
    accounts_by_key = _index_by_loose_key(accounts)
    return accounts_by_key[~accounts_by_key.index.duplicated()]


def _get_loose_keys(ids: pd.Series) -> pd.Series:
    return pd.Series(normalize_ids(pa.array(ids)), index=ids.index, dtype="str")


def _index_by_loose_key(ids: pd.Series) -> pd.Series:
    return ids.set_axis(pd.Index(_get_loose_keys(ids)))


def _assign_unique_ids(posts: pd.DataFrame, diagnostics: list[Diagnostic]) -> pd.DataFrame:
    """Give every post a unique id, and add the column `generated_id`, which collides with no id in the log."""
    post_ids = posts["post"]
    parent_ids = _match_number_format(posts["parent"], post_ids)
    credits_self = posts["from_user"] == posts["user"]
    is_own_parent = (parent_ids == post_ids) & (post_ids != "")
    parent_ids = parent_ids.mask(is_own_parent & ((posts["from_user"] == "") | credits_self), "")
    credits = posts["from_user"].mask((parent_ids == "") & credits_self, "")
    if (parent_ids == "").all() and (post_ids.duplicated() & (post_ids != "") & (credits != "")).any():
        message = "Reposts share their post ids, so each id was taken to name the original"
        diagnostics.append(Diagnostic("assumed", message, code="shared_post_ids"))
        parent_ids = post_ids.where(credits != "", "")
    post_ids = post_ids.mask(parent_ids == post_ids, "")

    is_collision = post_ids.duplicated() & (post_ids != "")
    template = "Gave a new id to {} with the id of another account's post"
    diagnostics += _build_diagnostics(posts, is_collision, "assumed", template, "post", code="post_id_collisions")
    generated_ids = _generate_ids(post_ids, parent_ids)
    return posts.assign(
        post=post_ids.mask(is_collision | (post_ids == ""), generated_ids),
        parent=parent_ids,
        from_user=credits,
        generated_id=generated_ids,
    )


def _generate_ids(post_ids: pd.Series, parent_ids: pd.Series) -> pd.Series:
    """Return "post 1", "post 2" and so on, each with "+" appended until it is unused."""
    ids = "post " + pd.Series(np.arange(1, len(post_ids) + 1)).astype("str")
    while True:
        is_used = compute_membership_mask(ids, post_ids) | compute_membership_mask(ids, parent_ids)
        if not is_used.any():
            return ids
        ids = ids.mask(is_used, ids + "+")


def _match_number_format(parent_ids: pd.Series, post_ids: pd.Series) -> pd.Series:
    """Respell `parent_ids` as in `post_ids`, where a spreadsheet has formatted one of the columns as numbers."""
    is_unmatched = (parent_ids != "") & ~compute_membership_mask(parent_ids, post_ids)
    if not is_unmatched.any():
        return parent_ids
    spellings = post_ids.set_axis(pd.Index(_remove_number_format(post_ids)))
    spellings = spellings[~spellings.index.duplicated()]
    matches = _remove_number_format(parent_ids[is_unmatched]).map(spellings)
    return parent_ids.mask(is_unmatched, matches.fillna(parent_ids))


def _remove_number_format(ids: pd.Series) -> pd.Series:
    """Remove thousands separators, full-width digits and a zero decimal part."""
    return ids.str.normalize("NFKC").str.replace(r"\.0$|[,.' ](\d{3})", r"\1", regex=True)


def _infer_parents(posts: pd.DataFrame, diagnostics: list[Diagnostic]) -> pd.DataFrame:
    """Give each repost that has a credit but no parent id the credited account's latest post with the same text."""
    needs_parent = (posts["parent"] == "") & (posts["from_user"] != "")
    if not needs_parent.any():
        return posts
    texts = _remove_rt_prefix(posts["text"]).str.replace(r"\s+", " ", regex=True)
    long_prefixes = texts.str.slice(0, _LONG_PREFIX_LENGTH)
    has_text = (long_prefixes[needs_parent] != "").any()
    basis = "with the same text" if has_text else "(a guess, as the log has no text to compare)"
    template = f"Linked {{}} with no parent id to the credited account's latest post {basis}"
    diagnostics += _build_diagnostics(posts, needs_parent, "assumed", template, "repost", code="parents_inferred")

    table = posts[["time", "user", "from_user", "post", "generated_id"]].assign(
        long_prefix=long_prefixes, short_prefix=long_prefixes.str.slice(0, _SHORT_PREFIX_LENGTH)
    )
    parent_ids = _find_latest_posts(table, needs_parent, "long_prefix")["post"]
    # Fall back to a post whose text starts with the repost's truncated text.
    candidates = _find_latest_posts(table, needs_parent, "short_prefix").dropna()
    truncated_texts = long_prefixes[candidates.index].str.rstrip("…. ")
    is_truncation = np.array(list(map(str.startswith, candidates["candidate_text"], truncated_texts)), bool)
    parent_ids = parent_ids.fillna(candidates["post"][is_truncation])
    # The remaining reposts of one account and text share an original that the log lacks.
    groups = table[needs_parent].groupby(["from_user", "long_prefix"], sort=False)
    parent_ids = parent_ids.fillna("original of " + groups["generated_id"].transform("first"))
    return posts.assign(parent=posts["parent"].mask(needs_parent, parent_ids))


def _find_latest_posts(table: pd.DataFrame, row_mask: pd.Series, key_column: str) -> pd.DataFrame:
    """Return `post` and `candidate_text` of the credited account's latest post with each row's `key_column`."""
    candidates = table[["time", "user", key_column, "post"]].assign(candidate_text=table["long_prefix"])
    queries = table.loc[row_mask, ["time", "from_user", key_column]]
    matches = pd.merge_asof(
        queries, candidates, on="time", left_by=["from_user", key_column], right_by=["user", key_column]
    )
    return matches.set_axis(queries.index)


def _remove_rt_prefix(texts: pd.Series) -> pd.Series:
    return texts.str.replace(_RT_PREFIX_PATTERN, "", regex=True)


def _add_missing_originals(posts: pd.DataFrame, diagnostics: list[Diagnostic]) -> pd.DataFrame:
    """Append a post for each parent id that the log lacks, with the author, time and text that its reposts give."""
    orphans = posts[(posts["parent"] != "") & ~compute_membership_mask(posts["parent"], posts["post"])]
    if orphans.empty:
        return posts
    fields = orphans[["from_user", "parent_text", "text", "urls"]].replace("", None)
    fields = fields.assign(time=orphans["time"], parent_time=orphans["parent_time"])
    first_values = fields.groupby(orphans["parent"], sort=False).first()
    originals = pd.DataFrame(
        {
            "post": first_values.index,
            "user": first_values["from_user"].fillna(""),
            "time": first_values[["time", "parent_time"]].min(axis=1),
            "text": first_values["parent_text"].fillna(_remove_rt_prefix(first_values["text"].fillna(""))),
            "urls": first_values["urls"].fillna(""),
            "from_user": "",
            "parent": "",
        }
    )
    message = (
        f"The log lacks {format_count(len(originals), 'post')} that others repost. Took each as the start of a cascade"
    )
    if undated_count := int(first_values["parent_time"].isna().sum()):
        message += f", and dated {undated_count:,} by the first repost"
    if anonymous_count := int((originals["user"] == "").sum()):
        message += f". No author is named for {anonymous_count:,}"
    diagnostics.append(Diagnostic("assumed", message, code="originals_inferred"))
    return pd.concat([posts, originals], ignore_index=True)


def _resolve_ancestry(posts: pd.DataFrame, diagnostics: list[Diagnostic]) -> tuple[IntArray, IntArray]:
    """Return the row index of each post's parent (-1 for none) and of its root. Posts on a cycle become roots."""
    parents = pd.Index(posts["post"]).get_indexer(pd.Index(posts["parent"]))
    roots = _find_roots(parents)
    is_on_cycle = np.isin(np.arange(len(posts)), roots[parents[roots] >= 0])
    if not is_on_cycle.any():
        return parents, roots
    template = "Took as originals {} that repost one another in a cycle"
    diagnostics += _build_diagnostics(posts, is_on_cycle, "assumed", template, "post", code="repost_cycle")
    parents[is_on_cycle] = -1
    return parents, _find_roots(parents)


def _find_roots(parents: IntArray) -> IntArray:
    """Return each row's root by pointer doubling. A row that leads into a cycle gets a row on that cycle."""
    roots = np.where(parents < 0, np.arange(len(parents)), parents)
    for _ in range(len(parents).bit_length()):
        roots = roots[roots]
    return roots
