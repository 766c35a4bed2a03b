import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from engine.data.cascade import UNKNOWN
from tests.support.factories.repost_logs import REPOST_LOG_CSV
from tests.support.factories.uploads import (
    capture_input_error,
    get_diagnostic,
    get_diagnostic_codes,
    get_link_weights,
    get_skipped_lines,
    make_upload,
)

FOLLOWERS = "follower,followee\nben,ana\ncai,ana\nDev,zed\n"
FUZZ_CELLS = st.sampled_from(["", "1", "2", "a", "A", "b", "NA", "RT @a: x", "post 1", "1.0", '"', "1e999", "10:00"])


def read_log(text, **options):
    return engine.read_reposts(make_upload(text), **options)


def read_json_lines(records):
    return read_log("\n".join(map(json.dumps, records)))


def format_routes(cascades):
    """Return the nodes of each cascade in order. "ben<ana" has the parent ana, and "ben?" has an unknown parent."""
    frame = cascades.to_frame()
    entries = frame["node"] + ("<" + frame["parent"]).fillna("") + np.where(cascades.parents == UNKNOWN, "?", "")
    return entries.groupby(frame["cascade"], sort=False).agg(" ".join).tolist()


def make_tweet(index, handle, **fields):
    """Return an X API v1.1 tweet that was posted `index` minutes after 09:00."""
    return {
        "id": 1790000000000000001 + index,
        "created_at": f"Wed May 01 09:{index:02d}:00 +0000 2024",
        "user": {"id": 500 + index, "name": "Same Name", "screen_name": handle},
        "retweeted": False,
        **fields,
    }


def test_log_gives_network_text_and_cascades():
    log = read_log(REPOST_LOG_CSV)
    assert get_link_weights(log.network) == {"ana>ben": 1, "ben>cai": 1}
    assert format_routes(log.cascades) == ["ana ben<ana cai<ben"]
    assert log.network.nodes["text"]["dev"].startswith("New #Ferry")
    assert not log.credits_original
    assert "2 posts" in get_diagnostic(log, "posts_without_reposts").text


def test_route_is_unknown_if_reposts_credit_original_author(shared):
    log = engine.read_reposts(shared / "inputs" / "reposts.csv")
    assert set(get_link_weights(log.network)) == {"ana>ben", "ana>cai", "cai>dev"}
    assert format_routes(log.cascades) == ["ana ben? cai?", "cai dev?"]
    assert np.diff(log.cascades.times[:2]) == 300
    assert log.credits_original
    assert "route_unknown" in get_diagnostic_codes(log)


def test_overlapping_unordered_files_give_same_log():
    header, *rows = REPOST_LOG_CSV.splitlines(keepends=True)
    files = [make_upload(header + "".join(rows[1:]), "b.csv"), make_upload(header + "".join(rows[2::-1]), "a.csv")]
    log = engine.read_reposts(files)
    pd.testing.assert_frame_equal(log.posts, read_log(REPOST_LOG_CSV).posts)
    diagnostic = get_diagnostic(log, "duplicate_posts")
    assert (diagnostic.file, diagnostic.lines) == ("a.csv", (2, 3))


def test_files_may_differ_in_time_unit_but_not_in_time_kind():
    seconds = make_upload("user,time,text\nana,1714554000,Hi\n")
    milliseconds = make_upload("user,time,text\nben,1714554300000,RT @ana: Hi\n")
    steps = make_upload("user,time,text\nben,3,RT @ana: Hi\n")
    assert np.diff(engine.read_reposts([seconds, milliseconds]).cascades.times) == 300
    assert capture_input_error(engine.read_reposts, [seconds, steps]).code == "time_scale_mismatch"


@pytest.mark.parametrize(
    "text",
    [
        "user,time,text\nana,1,Hi\nben,2,RT @Ana: Hi\ncai,3,RT @ben: RT @ana: Hi\n",
        "from_user,created_at,text\nana,1,Hi\nben,2,RT @ana: Hi\ncai,3,RT @ben: Hi\n",
        "user,time,text\nana,1,The bridge is shut today\nben,2,RT @ana: The bridge is shut…\n"
        "cai,3,RT @ben: The bridge is shut…\n",
        'id,user,parent_id,time\n1001,ana,n/a,1\n1002,ben,"1,001",2\n1003,cai,"1,002",3\n',
        "who,from whom,when\nben,ana,2\ncai,ben,3\n",
        "retweeter,author,tweet_id,time\nben,ana,7,2\ncai,ben,7,3\n",
        "user,reposted_from,time\nana,,1\nben,@ana,2\ncai,ben,3\n",
        "id,user,repost_of,time\np,ana,NA,1\nq,ben,p,2\nr,cai,q,3\n",
        "id,user,parent_id,time\n1,ana,0,1\n2,ben,1,2\n3,cai,2,3\n4,dev,0,4\n",
        "id,user,parent_id,time\n0,ana,-1,1\n1,ben,0,2\n2,cai,1,3\n3,dev,#VALUE!,4\n",
        "user,time,text\nana,1,Hi\nben,2,RT\u00a0@ana:\u00a0Hi\ncai,3,RT @ben: Hi\n",
        "id,user,parent,time\n1,ana,,1\n2,ben,1.0,2\n3,cai,2.0,3\n",
        "id,user,root_id,via,time\n1,ana,1,,1\n2,ben,1,ana,2\n3,cai,1,ben,3\n",
        "id,user,retweeted,parent_id,time\n1,ana,false,,1\n2,ben,true,1,2\n3,cai,true,2,3\n",
        "id,user,parent_id,via,time\n1.79E+18,ana,,,1\n1.79E+18,ben,1.79E+18,ana,2\n1.79E+18,cai,1.79E+18,ben,3\n",
    ],
)
def test_equivalent_logs_give_same_chain(text):
    assert format_routes(read_log(text).cascades) == ["ana ben<ana cai<ben"]


def test_missing_original_is_restored_from_embedded_tweet():
    original = make_tweet(0, "ana", text="The bridge is shut, take the ferry")
    fields = {"text": "RT @ana: The bri…", "retweeted_status": original}
    log = read_json_lines([make_tweet(2, "ben", **fields), make_tweet(3, "cai", **fields)])
    assert log.cascades.names == ("1790000000000000001",)
    assert format_routes(log.cascades) == ["ana ben? cai?"]
    assert np.diff(log.cascades.times).tolist() == [120, 60]
    assert log.posts.iloc[0][["text", "kind"]].tolist() == [original["text"], "inferred"]


def test_reply_is_not_repost():
    references = [[], [{"type": "retweeted", "id": "0"}], [{"type": "replied_to", "id": "0"}]]
    records = [
        {"id": index, "author_id": 70 + index, "created_at": index, "referenced_tweets": reference}
        for index, reference in enumerate(references)
    ]
    assert format_routes(read_json_lines(records).cascades) == ["70 71?"]


def test_common_prefix_does_not_make_post_a_parent():
    rows = "ana,1,Ferry news today: late\nana,2,Ferry news today: on time\nben,3,RT @ana: Ferry news today: la…\n"
    assert "post 2" not in read_log("user,time,text\n" + rows).cascades


def test_numeric_credit_column_selects_numeric_user_column():
    log = read_log("user_id,screen_name,retweet_user_id,time,text\n1,ana,,1,Hi\n2,ben,1,2,RT @ana: Hi\n")
    assert get_link_weights(log.network) == {"1>2": 1}


def test_spellings_of_non_posting_account_are_merged():
    log = read_log("user,via,time\nben,@ana,1\ncai,@ANA,2\ndev,@ana,3\n")
    assert get_link_weights(log.network) == {"ana>ben": 1, "ana>cai": 1, "ana>dev": 1}


def test_false_disables_detected_column():
    text = "id,user,time,text,parent_id\n1,ana,1,Hi,\n2,ben,2,No!,1\n3,cai,3,RT @ana: Hi,\n"
    assert format_routes(read_log(text).cascades) == ["ana ben? cai?"]
    assert format_routes(read_log(text, parent=False).cascades) == ["ana cai?"]


def test_reposts_of_unknown_author_form_cascade_without_source():
    assert format_routes(read_log("id,user,parent_id,time\n2,ben,1,2\n3,cai,1,3\n").cascades) == ["ben? cai?"]


def test_invalid_row_and_repost_cycle_are_reported():
    rows = "20,fay,soon,Hm,10\n21,gus,2024-05-03,A,22\n22,hal,2024-05-04,B,21\n23,ivy,2024-05-05,C,22\n"
    log = read_log(REPOST_LOG_CSV + rows)
    assert format_routes(log.cascades) == ["ana ben<ana cai<ben", "hal ivy<hal"]
    assert get_skipped_lines(log) == [7]
    assert get_diagnostic(log, "repost_cycle").lines == (8, 9)


def test_follower_network_provides_links_and_reports_match_rate_first():
    log = read_log(REPOST_LOG_CSV, followers=make_upload(FOLLOWERS))
    assert set(get_link_weights(log.network)) == {"ana>ben", "ana>cai", "zed>Dev"}
    assert log.network.n_nodes == 7
    assert log.report.diagnostics[0].values == {"match_count": 3, "id_count": 5, "near_match_count": 1}
    assert log.before(0).fingerprint == log.network.fingerprint


def test_loose_ids_matches_accounts_to_followers():
    log = read_log(REPOST_LOG_CSV, followers=make_upload(FOLLOWERS), loose_ids=True)
    assert log.network.nodes["text"]["Dev"].startswith("New")


def test_unrelated_follower_network_raises_input_error():
    followers = make_upload("follower,followee\nx,y\n")
    assert capture_input_error(read_log, REPOST_LOG_CSV, followers=followers).code == "no_matching_ids"


def test_before_excludes_later_links_and_text():
    log = read_log(REPOST_LOG_CSV)
    network = log.before(log.cascades.times[2])
    assert network.ids == log.network.ids
    assert get_link_weights(network) == {"ana>ben": 1}
    assert [bool(text) for text in network.nodes["text"]] == [True, True, False, False, False]
    assert log.before(0).n_edges == 0


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("#ferry", "ana ben<ana cai<ben dev?"),
        ("http://X.org/a/", "ana ben<ana cai<ben dev?"),
        ("IS  shut", "ana ben<ana cai<ben"),
        ("ferry times", "dev"),
        ("フェリー", "eve"),
    ],
)
def test_sharing_collects_posts_with_phrase(phrase, expected):
    assert format_routes(read_log(REPOST_LOG_CSV).sharing(phrase)) == [expected]


@pytest.mark.parametrize("phrase", ["", "ridge", "#ferr", "https://x.org/A", "(.*", "\\", "\0"])
def test_sharing_matches_neither_partial_words_nor_patterns(phrase):
    assert capture_input_error(read_log(REPOST_LOG_CSV).sharing, phrase).code in ("phrase_not_found", "invalid_phrase")


@pytest.mark.parametrize(
    ("text", "code", "parameters"),
    [
        ("source,target\na,b\n", "missing_columns", ("user", "time")),
        ("user,time,text\nana,1,Hi\n", "no_reposts", ("parent", "from_user")),
    ],
)
def test_table_without_reposts_is_rejected(text, code, parameters):
    error = capture_input_error(read_log, text)
    assert (error.code, error.parameters) == (code, parameters)


@given(st.lists(st.tuples(st.sampled_from("abcde"), st.none() | st.integers(0, 20)), min_size=2, max_size=12))
@settings(max_examples=12)
def test_cascades_match_parent_traversal(rows):
    # The appended post guarantees one repost of another account.
    users = [user for user, _ in rows] + ["z"]
    parents = [None if draw is None or index == 0 else draw % index for index, (_, draw) in enumerate(rows)] + [0]
    expected = {}
    for index, user in enumerate(users):
        root = index
        while parents[root] is not None:
            root = parents[root]
        expected.setdefault(str(root), {}).setdefault(user, index)

    posts = pd.DataFrame({"id": range(len(users)), "user": users, "parent_id": parents, "time": range(len(users))})
    frame = engine.read_reposts(posts[::-1]).cascades.to_frame()
    actual = {name: dict(zip(group["node"], group["time"], strict=True)) for name, group in frame.groupby("cascade")}
    assert actual == {name: times for name, times in expected.items() if len(times) > 1}


@given(
    st.lists(st.lists(FUZZ_CELLS, min_size=3, max_size=7), max_size=6),
    st.sampled_from(["", "1,a,1,x,,\n2,b,2,x,1,a\n"]),
)
@settings(max_examples=25)
def test_random_log_is_consistent_or_raises_input_error(rows, valid_rows):
    try:
        log = read_log("id,user,time,text,parent,via\n" + valid_rows + "\n".join(map(",".join, rows)))
    except engine.InputError:
        return
    assert log.posts["post"].is_unique
    assert [len(log.cascades.cascade(name, log.network)) for name in log.cascades.names] == list(log.cascades.sizes)
