"""A synthetic repost log with the defects of two monitoring exports that were concatenated by hand."""

from pathlib import Path

import numpy as np
import pandas as pd

from sample_data.generators.posts import SUBJECTS, generate_posts

_START_TIME = pd.Timestamp("2024-05-01")
_DURATION_SECONDS = 30 * 86_400
_FIRST_POST_ID = 1_790_000_000_000_000_000
_MAX_REPOST_LENGTH = 140
_TEXT_SUFFIXES = (
    "\nMore tomorrow.",
    ' As they say, "never again"; we shall see 🙃',
    " Das ist aber wirklich nicht mehr schön.",
    " 今日はいい天気ですね。",
    " <b>Read</b> &amp; share",
    " cc @user7",
)


def write_messy_log(path: Path, row_count: int = 100_000, seed: int = 0) -> None:
    """Write two overlapping exports under a title, with semicolons, day-first dates, and missing or invalid rows."""
    rng = np.random.default_rng(seed)
    log = _generate_clean_log(row_count, rng)

    def draw_row_mask(probability: float) -> np.ndarray:
        return rng.random(len(log)) < probability

    log = log[~(draw_row_mask(0.05) & (log["Retweeted User"] == ""))]  # deleted originals
    log["Retweeted User"] = log["Retweeted User"].mask(draw_row_mask(0.02), log["Retweeted User"].str.upper())
    log["Screen Name"] = log["Screen Name"].mask(draw_row_mask(0.01), log["Screen Name"] + " ")
    log["Screen Name"] = log["Screen Name"].mask(draw_row_mask(0.0005), "")
    log["Date (UTC)"] = log["Date (UTC)"].dt.strftime("%d/%m/%Y %H:%M:%S").mask(draw_row_mask(0.0005), "#VALUE!")
    midpoint = len(log) // 2
    overlap_count = row_count - len(log)
    first_export, second_export = (
        part.to_csv(sep=";", index=False, lineterminator="\r\n")
        for part in (log[: midpoint + overlap_count], log[midpoint:])
    )
    title = "Synthetic mentions export\r\nQuery: all subjects, May 2024\r\n\r\n"
    unquoted_row = "1;31/05/2024 23:59:00;user1;Rain; wind; no quotes;N/A;;0\r\n"
    path.write_bytes((title + first_export + unquoted_row + "\r\n" + second_export).encode("utf-8-sig"))


def _generate_clean_log(row_count: int, rng: np.random.Generator) -> pd.DataFrame:
    """Return a log in which a tenth of the rows are originals, and every repost credits the original author.

    The popularity of accounts and of posts follows a power law. Most accounts post about one subject.
    """
    original_count = row_count // 10
    subject_count = len(SUBJECTS)
    rows = np.arange(row_count)
    is_repost = rows >= original_count
    originals = np.where(is_repost, (original_count * rng.random(row_count) ** 3).astype(int), rows)
    is_on_subject = rng.random(row_count) < 0.85
    subjects = np.where(is_on_subject, originals % subject_count, rng.integers(subject_count, size=row_count))
    accounts = (row_count // 3 // subject_count * rng.random(row_count) ** 3).astype(int) * subject_count + subjects
    users = "user" + pd.Series(accounts).astype("str")
    authors = users[originals].reset_index(drop=True)

    texts = pd.Series([_generate_text(index, rng) for index in range(original_count)])[originals].reset_index(drop=True)
    repost_texts = "RT @" + authors + ": " + texts
    truncated_texts = repost_texts.str.slice(0, _MAX_REPOST_LENGTH - 1) + "…"
    repost_texts = repost_texts.where(repost_texts.str.len() <= _MAX_REPOST_LENGTH, truncated_texts)

    original_seconds = rng.integers(_DURATION_SECONDS, size=original_count)[originals]
    seconds = original_seconds + np.where(is_repost, rng.lognormal(8, 1.5, row_count), 0)
    return pd.DataFrame(
        {
            "Tweet ID": pd.Series(_FIRST_POST_ID + rows).astype("str"),
            "Date (UTC)": _START_TIME + pd.to_timedelta(seconds.round(), unit="s"),
            "Screen Name": users,
            "Full Text": repost_texts.where(is_repost, texts),
            "Retweeted Tweet ID": pd.Series(_FIRST_POST_ID + originals).astype("str").where(is_repost, "N/A"),
            "Retweeted User": ("@" + authors).where(is_repost, ""),
            "Retweet Count": np.bincount(originals)[originals] - 1,
        }
    ).sort_values("Date (UTC)", kind="stable")


def _generate_text(post_index: int, rng: np.random.Generator) -> str:
    subject = post_index % len(SUBJECTS)
    text = generate_posts(np.eye(len(SUBJECTS))[subject], 2, rng)
    hashtag = f" #{SUBJECTS[subject].name}"
    url = f" https://news.example/{post_index % 97}"
    suffixes = (hashtag, url, str(rng.choice(_TEXT_SUFFIXES)))
    return text + "".join(suffix for suffix in suffixes if rng.random() < 0.3)
