import pytest

from engine.io.readers.ratings import read_ratings
from tests.support.factories.uploads import (
    capture_input_error,
    get_diagnostic,
    get_diagnostic_codes,
    get_skipped_lines,
    make_upload,
)


def read_rating_values(*values):
    rows = "".join(f"u{index};pan;{value};{index}\n" for index, value in enumerate(values))
    return read_ratings(make_upload("user;item;rating;time\n" + rows))


@pytest.mark.parametrize(
    ("negative_values", "positive_values", "threshold"),
    [
        ([1, 2], [3, 5], 2),
        ([], [4, 5], 2),
        (["0,5", "2,5"], [3, "4,5"], 2.5),
        ([1, 5], [6, 10], 5),
        ([0], [1], 0),
        ([-1], ["+1"], -1),
        (["Dislike"], ["like"], -1),
        (["1 star", "★★☆☆☆"], ["4/5", "5 out of 5"], 2),
    ],
)
def test_lower_half_of_scale_is_negative(negative_values, positive_values, threshold):
    ratings = read_rating_values(*negative_values, *positive_values)
    assert ratings.positive.tolist() == [False] * len(negative_values) + [True] * len(positive_values)
    assert get_diagnostic(ratings, "negative_threshold_inferred").values == {"threshold": threshold}


def test_outliers_do_not_change_scale():
    ratings = read_rating_values(*[1, 5] * 200, 99, "good")
    assert ratings.negative_up_to == 2
    assert get_skipped_lines(ratings) == [403]


def test_earliest_rating_and_first_category_are_kept():
    content = "user,item,rating,time,category\na,pan,1,9,\nb,mug,3,5,\na,pan,5,2,\nb,pan,4,7,home"
    ratings = read_ratings(make_upload(content))
    assert ratings.to_frame().to_numpy().tolist() == [
        ["a", "pan", 5, 2, "home"],
        ["b", "mug", 3, 5, ""],
        ["b", "pan", 4, 7, "home"],
    ]
    assert get_diagnostic(ratings, "duplicate_ratings").lines == (2,)


def test_ratings_instance_is_returned_unchanged():
    ratings = read_rating_values(1, 3, 5)
    assert read_ratings(ratings) is ratings
    assert read_ratings(ratings, negative_up_to=2) is ratings


def test_ratings_instance_takes_new_threshold():
    ratings = read_ratings(read_rating_values(1, 3, 5), negative_up_to=3)
    assert ratings.positive.tolist() == [False, False, True]
    assert "negative_threshold_inferred" not in get_diagnostic_codes(ratings)


def test_columns_without_header_are_assigned_by_position():
    assert read_ratings(make_upload("1\t20\t4\t9\n")).to_frame().to_numpy().tolist() == [["1", "20", 4, 9]]


def test_missing_column_error_names_parameter():
    error = capture_input_error(read_ratings, make_upload("user,item,rating\na,pan,5"))
    assert (error.code, error.parameters) == ("missing_columns", ("time",))


def test_ciao_has_published_size(shared):
    ratings = read_ratings(shared / "data/ratings/ciao/ratings.csv.gz")
    duplicate_count = 1_433
    assert (len(ratings), len(ratings.user_ids), len(ratings.item_ids)) == (284_052 - duplicate_count, 7_375, 105_096)
