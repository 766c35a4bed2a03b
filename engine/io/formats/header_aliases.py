"""Conventional column names for each role, in normalized form and in order of preference."""

import re

_MAX_NAME_LENGTH = 200


def simplify_column_name(name: str) -> str:
    """Return `name` in lowercase, without punctuation, whitespace or parenthesized text.

    >>> simplify_column_name("Tweet ID"), simplify_column_name("Date (UTC)")
    ('tweetid', 'date')
    """
    return re.sub(r"\([^()]*\)|[\W_]", "", name[:_MAX_NAME_LENGTH].lower())


def normalize_column_name(name: str) -> str:
    """Return the simplified `name` without an "id" or "name" suffix.

    >>> [normalize_column_name(name) for name in ("Follower_ID", "# From Node", "ID", "Weight (kg)")]
    ['follower', 'fromnode', 'id', 'weight']
    """
    return re.sub(r"(?<=.)(id|screenname|name)$", "", simplify_column_name(name))


def _parse_pairs(text: str) -> list[tuple[str, str]]:
    return [(tail, head) for tail, head in (pair.split(">") for pair in text.split())]


# Endpoint columns whose names imply no direction of influence.
NEUTRAL_ENDPOINT_ALIASES = _parse_pairs(
    "source>target from>to src>dst src>dest src>tgt source>destination origin>destination fromnode>tonode "
    "sourcenode>targetnode fromuser>touser sourceuser>targetuser node1>node2 nodea>nodeb vertex1>vertex2 id1>id2 "
    "user1>user2 usera>userb person1>person2 ego>alter user>friend quelle>ziel von>nach origen>destino source>cible"
)
# Endpoint columns as (influencer, influenced).
DIRECTED_ENDPOINT_ALIASES = _parse_pairs(
    "followee>follower followed>follower following>follower leader>follower trustee>truster trustee>trustor "
    "trusted>truster retweeted>retweeter originalauthor>retweeter author>retweeter originalauthor>reposter "
    "author>reposter author>replier author>commenter cited>citing influencer>influenced infector>infectee "
    "sender>recipient sender>receiver channel>subscriber repostedfromuser>author repostedfromuser>user "
    "retweeteduser>author retweeteduser>user originalauthor>author originalauthor>user user>follower user>retweeter "
    "followee>user followed>user following>user follows>user trusts>user"
)
WEIGHT_ALIASES = (
    "weight", "weights", "edgeweight", "strength", "count", "value", "frequency", "gewicht", "poids", "peso",
)  # fmt: skip
NODE_ALIASES = ("id", "node", "user", "vertex", "handle", "screen", "account", "author", "person", "name", "label")
TEXT_ALIASES = ("text", "bio", "description", "abstract", "post", "posts", "tweet", "content", "message")
USER_ALIASES = ("user", "reviewer", "rater", "customer", "member", "u", "author", "person", "node")
ITEM_ALIASES = (
    "item", "product", "movie", "book", "business", "asin", "isbn", "film", "song", "article", "i", "post", "title",
)  # fmt: skip
RATING_ALIASES = (
    "rating", "stars", "score", "overall", "opinion", "vote", "liked", "like", "polarity", "sentiment", "value",
)  # fmt: skip
TIME_ALIASES = (
    "timestamp", "datetime", "time", "createdat", "ratedat", "unixreviewtime", "date", "ts", "step", "period", "day",
)  # fmt: skip
CATEGORY_ALIASES = ("category", "genre")

# Names that identify a row as the header. Single letters are excluded, because they are plausible ids.
HEADER_KEYWORDS = frozenset({"cascade", "adopter"}).union(
    *NEUTRAL_ENDPOINT_ALIASES,
    *DIRECTED_ENDPOINT_ALIASES,
    WEIGHT_ALIASES,
    NODE_ALIASES,
    TEXT_ALIASES,
    USER_ALIASES,
    ITEM_ALIASES,
    RATING_ALIASES,
    TIME_ALIASES,
    CATEGORY_ALIASES,
) - {"u", "i"}
