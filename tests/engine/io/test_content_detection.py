import pytest

from engine.io.readers.content_detection import detect_content_kind
from tests.support.factories.uploads import make_upload


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("user,item,rating,time\na,b,5,1", "ratings"),
        ("cascade,node,time\nm,a,1", "cascades"),
        ("id,user,created_at,text,retweet_count\n1,a,1,hello,4", "nodes"),
        ("id,user,created_at,text\n1,a,1,RT @b: hello", "log"),
        ("retweeter,author,time\na,b,1", "log"),
        ("retweeter,author\na,b", "links"),
        ("id,source,target,time\n1,a,b,1", "links"),
        ("a,b\nb,c", None),
    ],
)
def test_content_kind_follows_columns(content, expected):
    assert detect_content_kind(make_upload(content)) == expected
