"""Selection of the columns of a table of posts, by their names and values."""

from collections.abc import Iterable, Mapping
from itertools import product

import pyarrow as pa
import pyarrow.compute as pc

from engine.errors import InputError, join_arguments
from engine.formatting import format_list, quote_text
from engine.io.columns.ids import MISSING_VALUES
from engine.io.columns.selection import OptionalColumn
from engine.io.formats.arrow import match_pattern, to_mask
from engine.io.formats.header_aliases import TIME_ALIASES, simplify_column_name
from engine.io.formats.text_table import TextTable


def _expand_aliases(*word_lists: str) -> list[str]:
    """Return every concatenation of one word from each space-separated list. "-" is the empty word.

    >>> _expand_aliases("post tweet", "id -")
    ['postid', 'post', 'tweetid', 'tweet']
    """
    return ["".join(words).replace("-", "") for words in product(*(word_list.split() for word_list in word_lists))]


# A display name comes last, because two accounts can share one.
_ACCOUNT_SUFFIXES = "screenname username handle acct - idstr id did uid name"
_POST_ID_SUFFIXES = "idstr id uri mid -"
_PARENT_PREFIXES = (
    "repostedfrom retweetedfrom retweetedstatus referencedtweetsretweeted retweeted retweetof retweet repostof "
    "reposted repost reblog sharedfrom forwardedfrom parent original root subject"
)
_TEXT_NAMES = "extendedtweetfulltext fulltext text tweettext recordtext content body message caption"
_REPOSTER_ALIASES = _expand_aliases("retweeter reposter sharer", _ACCOUNT_SUFFIXES)
_AUTHOR_ALIASES = _expand_aliases("author", _ACCOUNT_SUFFIXES)
# These columns can hold either the parent post or its author, so their values decide.
_AMBIGUOUS_PARENT_ALIASES = frozenset(_expand_aliases(_PARENT_PREFIXES))
# Simplified column names for each field of `PostRows`, in order of preference.
_FIELD_ALIASES = {
    "user": [
        *_REPOSTER_ALIASES,
        *_expand_aliases("author user account fromuser poster who from sender", _ACCOUNT_SUFFIXES),
        *_expand_aliases("screenname username handle uid did"),
    ],
    "from_user": [
        *_expand_aliases(_PARENT_PREFIXES, "user author account", _ACCOUNT_SUFFIXES),
        *_expand_aliases(_PARENT_PREFIXES, "screenname username handle uid"),
        *_expand_aliases("fromwhom via sourceuser fromuser from", _ACCOUNT_SUFFIXES),
    ],
    "post": [*_expand_aliases("post tweet status message", "idstr id"), *_expand_aliases("idstr id uri mid")],
    "parent": [
        *_expand_aliases(_PARENT_PREFIXES, "post tweet status message -", _POST_ID_SUFFIXES),
        "referencedtweetsid",
    ],
    "time": [
        *_expand_aliases("createdat tweettime postedat createdutc recordcreatedat repostedat retweetedat when"),
        *TIME_ALIASES,
    ],
    "text": [*_expand_aliases(_TEXT_NAMES), "tweet", "post"],
    "parent_time": _expand_aliases(_PARENT_PREFIXES, "createdat time timestamp"),
    "parent_text": _expand_aliases(_PARENT_PREFIXES, _TEXT_NAMES),
    "urls": _expand_aliases("entitiesurlsexpandedurl entitiesurls urlsexpandedurl expandedurl urls links"),
}
_FIELD_DESCRIPTIONS = {
    "user": "who posted",
    "time": "the time",
    "text": "the text",
    "from_user": "the account credited",
    "post": "the post's id",
    "parent": "the reposted post",
}
_REQUIRED_FIELDS = ("user", "time")
_SAMPLE_ROW_COUNT = 1_000


def select_post_columns(
    table: TextTable, arguments: Mapping[str, OptionalColumn], follower_ids: pa.Array
) -> dict[str, str]:
    """Return the column for each field of `PostRows` that `table` has. `arguments` overrides the detection."""
    selector = _ColumnSelector(table, arguments)
    selector.select_account_columns(follower_ids)
    selector.select_remaining_columns()
    columns = selector.columns
    table.resolved_arguments.update({field: columns.get(field) for field in arguments})
    if missing_fields := [field for field in _REQUIRED_FIELDS if field not in columns]:
        raise InputError(
            f"A repost log needs a header, with who posted and when. Found no column for the "
            f"{format_list(missing_fields)} among {table.format_column_names()}. Check that this is the log, or set ",
            join_arguments(missing_fields),
            ".",
            code="missing_columns",
            values={"choices": tuple(table.column_names)},
        )
    assignments = [
        f"{quote_text(columns[field])} as {description}"
        for field, description in _FIELD_DESCRIPTIONS.items()
        if field in columns
    ]
    table.add_assumption(f"Read {format_list(assignments, len(assignments))}", code="post_columns")
    return columns


class _ColumnSelector:
    """Fills `columns`, a mapping from fields to column names, starting from the caller's arguments."""

    def __init__(self, table: TextTable, arguments: Mapping[str, OptionalColumn]) -> None:
        self._table = table
        self._ignored_fields = {field for field, name in arguments.items() if name is False}
        self.columns = {
            field: column for field, name in arguments.items() if (column := table.resolve_column(name or None, field))
        }
        if len(set(self.columns.values())) < len(self.columns):
            raise InputError(
                "One column is set for two of ",
                join_arguments(list(self.columns)),
                ". Choose another.",
                code="duplicate_columns",
            )
        self._columns_by_alias = {
            simplify_column_name(name): name
            for name in reversed(table.column_names)
            if name not in self.columns.values()
        }

    def select_account_columns(self, follower_ids: pa.Array) -> None:
        """Select `user` and `from_user` jointly, so that both hold handles or both hold numeric ids."""
        table = self._table
        user_columns = self._find_candidates("user")
        if not user_columns:
            return
        # A stable sort that prefers the columns with ids from the follower network.
        user_columns.sort(key=lambda name: not to_mask(pc.is_in(follower_ids, table.get_text(name))).any())
        is_reposter = _is_reposter_column(user_columns[0])
        user_columns = [name for name in user_columns if _is_reposter_column(name) == is_reposter]

        # Beside a column such as "retweeter", "author" is the credited account.
        credit_columns = self._find_candidates("from_user", _AUTHOR_ALIASES if is_reposter else ())
        if "from_user" not in self._ignored_fields:
            credit_columns += [
                name for name in self._find_candidates("parent") if self._contains_accounts(name, user_columns[0])
            ]
        pairs = [(user, credit) for user, credit in product(user_columns, credit_columns) if user != credit]
        compatible_pairs = [
            (user, credit) for user, credit in pairs if _is_numeric(table, user) == _is_numeric(table, credit)
        ]
        if compatible_pairs or (pairs and "from_user" in self.columns):
            self.columns["user"], self.columns["from_user"] = (compatible_pairs or pairs)[0]
        else:
            self.columns.setdefault("user", user_columns[0])

    def select_remaining_columns(self) -> None:
        """Give each unassigned field other than `from_user` its first candidate that is not Boolean."""
        for field in _FIELD_ALIASES:
            if field == "from_user" or field in self.columns:
                continue
            candidates = [name for name in self._find_candidates(field) if not _is_boolean(self._table, name)]
            if candidates:
                self.columns[field] = candidates[0]

    def _find_candidates(self, field: str, extra_aliases: Iterable[str] = ()) -> list[str]:
        """Return the column assigned to `field`, or else the unassigned, nonempty columns with one of its aliases."""
        if field in self.columns:
            return [self.columns[field]]
        if field in self._ignored_fields:
            return []
        aliases = (*_FIELD_ALIASES[field], *extra_aliases)
        names = dict.fromkeys(self._columns_by_alias[alias] for alias in aliases if alias in self._columns_by_alias)
        return [name for name in names if name not in self.columns.values() and len(_get_values(self._table, name))]

    def _contains_accounts(self, column: str, user_column: str) -> bool:
        """Return whether `column`, with a name such as "reposted_from", holds accounts and not post ids."""
        table = self._table
        if simplify_column_name(column) not in _AMBIGUOUS_PARENT_ALIASES or _is_boolean(table, column):
            return False
        values = _get_values(table, column)
        post_columns = self._find_candidates("post")
        user_match_count = _count_matches(values, table.get_text(user_column))
        post_match_count = _count_matches(values, table.get_text(post_columns[0])) if post_columns else 0
        if user_match_count > post_match_count:
            return True
        return post_match_count == 0 and not _is_numeric(table, column)


def _is_reposter_column(column: str) -> bool:
    return simplify_column_name(column) in _REPOSTER_ALIASES


def _get_values(table: TextTable, column: str) -> pa.ChunkedArray:
    """Return the non-missing cells of `column` in the kept rows."""
    text = table.get_text(column).filter(table.keep_mask)
    return text.filter(pc.invert(pc.is_in(text, MISSING_VALUES)))


def _count_matches(values: pa.ChunkedArray, value_set: pa.ChunkedArray) -> int:
    return int(to_mask(pc.is_in(values, value_set)).sum())


def _is_numeric(table: TextTable, column: str) -> bool:
    sample = _get_values(table, column)[:_SAMPLE_ROW_COUNT]
    return bool(match_pattern(sample, r"^\d[\d.Ee+]*$").sum() * 2 > len(sample))


def _is_boolean(table: TextTable, column: str) -> bool:
    """Return whether `column` is a flag such as "retweeted". 0 and 1 count only under a name that suggests a flag."""
    boolean_values = {"true", "false", "yes", "no"}
    if simplify_column_name(column).endswith(("ed", "tweet")):
        boolean_values |= {"0", "1"}
    return set(pc.utf8_lower(_get_values(table, column)[:_SAMPLE_ROW_COUNT]).to_pylist()) <= boolean_values
