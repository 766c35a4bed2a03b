"""Text elements that show user-supplied text literally."""

import html
import re

import streamlit as st

# Streamlit converts these to links, icons and arrows even when they are escaped, but not inside a code span.
# The lookahead excludes the minutes of a time such as 19:35:48.
_AUTO_CONVERTED_PATTERN = re.compile(r"://|www\.|\S@\S+\.|:(?!\d\d:)[\w+/-]+:|^(<-+>?|--?>?|[<>~]=)$", re.IGNORECASE)
_ASCII_PUNCTUATION_PATTERN = re.compile(r"[!-/:-@\[-`{-~]")


def escape_markdown(text: object) -> str:
    """Return Markdown that renders as `str(text)`, with whitespace collapsed."""
    return " ".join(map(_escape_word, str(text).split()))


def _escape_word(word: str) -> str:
    if _AUTO_CONVERTED_PATTERN.search(word):
        fence = "`" * (word.count("`") + 1)
        return f"{fence} {word} {fence}"
    return _ASCII_PUNCTUATION_PATTERN.sub(r"\\\g<0>", word)


def render_summary(sentence: str) -> None:
    """Render the sentence that states the page's result."""
    st.html(f'<p class="lead">{html.escape(sentence)}</p>')


def render_caption(*sentences: str) -> None:
    """Render `sentences` as one caption, or nothing if all are empty."""
    if any(sentences):
        st.caption(escape_markdown(" ".join(sentences)))


def render_swatch(color: str, heading: str, text: str) -> None:
    """Render a dot in the CSS `color` beside `heading`, above `text`."""
    dot = f'<span style="background:{color}"></span>'
    st.html(f'<p class="swatch"><b>{dot}{html.escape(heading)}</b>{html.escape(text)}</p>')
