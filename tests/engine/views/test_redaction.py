import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.topics.text.tokenizer import tokenize_texts
from engine.views.pseudonyms.redaction import REDACTED, Redactor

IDENTIFIERS = [
    "Emily A. Roberts",
    "José O'Neill",
    "kai_tanaka99",
    "RiverDawson",
    "Иван Петров",
    "山田太郎",
    "4711",
    "Jennings",
]
REDACTOR = Redactor(IDENTIFIERS, ["thanks @outsider_x"])


@pytest.mark.parametrize(
    "text",
    [
        *("emily", "EMILY", "Ｅｍｉｌｙ", "Em\u200bily", "emili", "robert", "jen", "jose", "neill", "tanaka", "dawson"),
        *("kai_tanaka99", "riverdawson", "GoEmily", "teamemilyroberts", "петров", "山田", "これは太郎です", "4711"),
        *("@anyone", "＠anyone", "@anyone.bsky.social", "@anyone@example.org", "outsider_x", "outsider", "Robe…"),
        *("a.b@example.org", "https://example.org/anyone/1", "example.org/anyone", "members.csv"),
    ],
)
def test_identifier_is_redacted_in_any_form(text):
    assert REDACTOR.redact_text(f"before {text} after") == f"before {REDACTED} after"


def test_other_text_is_unchanged():
    text = "A bridge (built 1999) is closed, e.g. at 3.5 m.\n#ferry 東京"
    assert REDACTOR.redact_text(text) == text


@given(st.text("abeéiIsSyzЖжß_ -'", min_size=1, max_size=20))
def test_every_topic_token_of_a_name_is_redacted(name):
    redactor = Redactor([name])
    tokens = [token for token in tokenize_texts([name]).words if token.strip("_")]
    assert [redactor.redact_text(token) for token in tokens] == [REDACTED] * len(tokens)
