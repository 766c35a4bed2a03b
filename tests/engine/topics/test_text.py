import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from engine.topics.text.corpus import build_corpus
from engine.topics.text.normalization import Lexicon
from engine.topics.text.tokenizer import tokenize_chunk, tokenize_texts
from tests.support.factories.networks import build_text_network


def build_vocabulary(texts):
    return set(build_corpus(build_text_network(nx.empty_graph(len(texts)), texts), "text").vocabulary)


def generate_texts(templates, words, count, seed=0):
    rng = np.random.default_rng(seed)
    return [rng.choice(templates).format(*rng.choice(words.split(), 3, replace=False)) for _ in range(count)]


def test_tokenizer_drops_noise_and_keeps_hashtags_accents_and_scripts():
    post = "RT @ana_b: <p>Café &amp; #OpenData</p> https://t.co/x1 ana@x.org 19th Ana's Москва हिन्दी İzmir 서울"
    assert build_vocabulary([post]) == {"café", "#opendata", "ana", "москва", "हिन्दी", "izmir", "서울"}


def test_combining_accents_are_normalized():
    assert build_vocabulary(["cafe\u0301 CAFÉ"]) == {"café"}


def test_secondary_language_stop_words_spare_main_language_words():
    english = ["the war was in all of the papers"] * 6
    actual = build_vocabulary(
        [f"{text} {number}" for number, text in enumerate(english)] + ["es war nicht der hund und die katze"]
    )
    assert actual == {"war", "papers", "hund", "katze"}


def test_plurals_merge_into_more_frequent_form():
    assert build_vocabulary(["city cities cities box box boxes plane planes plan news"]) == {
        "cities",
        "box",
        "plane",
        "plan",
        "news",
    }


def test_phrases_do_not_span_punctuation():
    words = " ".join(f"thing{number}" for number in range(40))
    actual = build_vocabulary(generate_texts(["{} climate change {} {}", "{} rain, wind {} {}", "{} {} {}"], words, 90))
    assert {word for word in actual if " " in word} == {"climate change"}


@pytest.mark.parametrize(
    ("templates", "subjects", "message"),
    [
        (
            ["我们喜欢{}和{}、还有{}。", "今天的{}是{}的{}", "{}{}也有{}"],
            ["足球 比赛 教练 冠军 球迷 联盟", "银行 股票 利率 投资 市场 贷款"],
            "他把股票卖给了银行",
        ),
        (
            ["{}と{}は{}です。", "きのう{}の{}を{}でみた", "{}や{}も{}"],
            ["サッカー 試合 監督 ゴール 優勝 選手", "銀行 株価 金利 ローン 投資 市場"],
            "銀行でローンをくむ",
        ),
    ],
)
def test_text_without_spaces_gives_topics_of_whole_words(templates, subjects, message):
    texts = [" ".join(generate_texts(templates, words, 2, seed)) for words in subjects for seed in range(60)]
    topics = engine.fit_topics(build_text_network(nx.empty_graph(120), texts, "bio"), 2)
    sport, money = topics.main_topics[[0, -1]]
    assert topics.main_topics.tolist() == [sport] * 60 + [money] * 60
    assert {*topics.top_words(money, 6)} == {*subjects[1].split()}
    assert topics.infer(message)[money] > 0.9


def test_duplicate_texts_do_not_affect_topics():
    texts = generate_texts(["{} {} {}"], "goal match league coach", 8) + generate_texts(
        ["{} {} {}"], "oven dough flour sugar", 8
    )
    original = engine.fit_topics(build_text_network(nx.empty_graph(16), texts), 2)
    duplicated = engine.fit_topics(build_text_network(nx.empty_graph(66), texts + texts[:1] * 50), 2)
    assert np.array_equal(np.sort(original.word_weights, axis=0), np.sort(duplicated.word_weights, axis=0))


def test_lexicon_matches_inflections_but_not_different_words():
    lexicon = Lexicon(["cities", "plant", "volume", "rendering", "volume rendering", "#ferry", "new", "comedy"])
    known, unknown = lexicon.match_words("City planting; volumes rendered. Ferry news, comet")
    assert (known, unknown) == (
        ["cities", "plant", "volume", "rendering", "#ferry", "volume rendering"],
        ["news", "comet"],
    )


@given(st.lists(st.text("ab #@.é東のカ\n", max_size=12), min_size=1, max_size=5))
@settings(max_examples=40)
def test_tokenize_texts_matches_chunkwise_tokenization(texts):
    stream = tokenize_texts(texts)
    actual = [(text, stream.words[token]) for token, text in zip(stream.tokens, stream.documents, strict=True) if token]
    words = [
        (index, word) for index, text in enumerate(texts) for chunk in text.split() for word in tokenize_chunk(chunk)
    ]
    assert actual == [entry for entry in words if entry[1]]


@given(st.lists(st.text(max_size=20) | st.text("abs 東京的", max_size=20), min_size=1, max_size=4), st.text(max_size=8))
@settings(max_examples=25)
def test_arbitrary_text_gives_topics_or_input_error(texts, message):
    try:
        topics = engine.fit_topics(build_text_network(nx.empty_graph(len(texts)), texts), 2, column="text")
        assert topics.interests.sum(axis=1) == pytest.approx(1)
        assert topics.infer(message).sum() == pytest.approx(1)
    except engine.InputError:
        pass
