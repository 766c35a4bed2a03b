"""Synthetic repost logs."""

import heapq
from string import ascii_lowercase

import numpy as np
import pandas as pd

from engine.io.readers.reposts import read_reposts

COLUMNS = ["user", "from_user", "post", "parent", "time", "text"]
# One chain of reposts, ana -> ben -> cai, and two posts that nobody reposts.
REPOST_LOG_CSV = (
    "id,author,created_at,text,parent_id\n"
    "10,ana,2024-05-01 09:00,The bridge is shut #ferry https://x.org/a,\n"
    "11,ben,2024-05-01 09:05,RT @ana: The bridge is…,10\n"
    "12,cai,2024-05-01 09:30,RT @ben: The bridge is…,11\n"
    "13,dev,2024-05-02 08:00,New #Ferry times at www.x.org/a?from=feed,\n"
    "14,eve,2024-05-02 09:00,See #ferryman on https://x.org/ab 新しいフェリーです,\n"
)


def build_star_posts(post_count):
    """Return `post_count` posts, each with a random author and seven random reposters, so history predicts nothing."""
    rng = np.random.default_rng(0)
    rows = []
    for post in range(post_count):
        author, *reposters = (f"u{user}" for user in rng.choice(60, 8, replace=False))
        vocabulary = ["comet", "orbit", "planet"] if post % 2 else ["goal", "match", "keeper"]
        text = " ".join(rng.choice(vocabulary, 6))
        rows.append((author, "", f"p{post}", "", 100 * post, text))
        rows += [(user, author, f"p{post}-{user}", f"p{post}", 100 * post + 1, text) for user in reposters]
    return pd.DataFrame(rows, columns=COLUMNS)


def build_chain_posts(post_count=90, seed=0):
    """Return posts that spread over a hidden follower graph. A repost names the account that it came through."""
    rng = np.random.default_rng(seed)
    followers = [rng.choice(150, 4, replace=False).tolist() for _ in range(150)]
    rows = []
    for post in range(post_count):
        text = " ".join(("comet" if post % 2 else "goal") + letter for letter in rng.choice(list(ascii_lowercase), 4))
        queue = [(1_700_000_000 + 3_600 * post, int(rng.integers(150)), -1)]
        adopters = set()
        while queue and len(adopters) < 30:
            time, user, sender = heapq.heappop(queue)
            if user in adopters:
                continue
            adopters.add(user)
            from_user, parent = ("", "") if sender < 0 else (f"u{sender}", f"p{post}-{sender}")
            rows.append((f"u{user}", from_user, f"p{post}-{user}", parent, time, text))
            for follower in followers[user]:
                if rng.random() < 0.4:
                    heapq.heappush(queue, (time + 1 + int(rng.exponential(900)), follower, user))
    return pd.DataFrame(rows, columns=COLUMNS)


def select_late_cascade(log):
    """Return the name of the largest cascade in the last third of `log`, apart from the last ten."""
    start = 2 * len(log.cascades) // 3
    return log.cascades.names[start + log.cascades.sizes[start:-10].argmax()]


def read_posts(posts):
    return read_reposts(posts, **{name: name for name in COLUMNS})


def build_star_log(post_count=80):
    return read_posts(build_star_posts(post_count))
