import contextlib
import csv
import gzip
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from engine.io.formats.files import TableFile
from engine.io.formats.tables import read_table, read_table_head
from engine.io.readers.networks import read_network
from engine.io.readers.ratings import read_ratings
from tests.support.factories.uploads import capture_input_error, get_link_weights, get_skipped_lines, make_upload

ROWS = "Renée,Björn,1.5\nBjörn,Inès,2\nInès,Renée,3\n"
CSV = "source,target,weight\n" + ROWS
CSV_VARIANTS = {
    "byte-order mark": CSV.encode("utf-8-sig"),
    "UTF-16 with tabs": CSV.replace(",", "\t").encode("utf-16"),
    "Windows-1252 with semicolons": CSV.replace(",", ";").replace(".", ",").replace("\n", "\r\n").encode("cp1252"),
    "carriage returns": CSV.replace("\n", "\r"),
    "gzip": gzip.compress(CSV.encode()),
    "no final newline": CSV.strip(),
    "no header": ROWS,
    "titles": "Friends, by term\nExported by,Ana,\n,,\n" + CSV,
    "sep line": "sep=|\n" + CSV.replace(",", "|"),
    "comments": '# a 5" list\n' + CSV.replace("2\n", '2\n# one, "two, three\n'),
    "header in a comment": "# " + CSV,
    "code fence": f"```csv\n{CSV}```\n",
    "aligned with spaces": CSV.replace(",", "   ").replace("\n", " \n "),
    "spaces after commas": CSV.replace(",", ", ").replace("Inès", '"Inès"'),
    "trailing commas": "source,target,weight\n" + ROWS.replace("\n", ",,\n"),
    "blank rows": CSV.replace("\n", "\n\n  \n,,\n"),
    "repeated header": CSV.replace("2\n", "2\nsource,target,weight\n"),
    "row numbers": ",a,b,weight\n" + "".join(f"{index},{row}\n" for index, row in enumerate(ROWS.split())),
    "unknown column names": "who,whom,weight\n" + ROWS,
    "decomposed accents": CSV.replace("é", "e\u0301", 1),
    "full-width digits": CSV.replace("1.5", "１．５"),
}
RATINGS = "user,item,rating,time\nana,pan,4.5,25/03/2024 10:00\nben,pan,1,2024-03-04T10:00Z\n"
FUZZ_TOKENS = [
    b'"', b",", b";", b"\n", b"\r", b"\t", b" ", b"# ", b"\0", b"\xff", b"\xef\xbb\xbf", b"9" * 30, b"e999", b"-",
]  # fmt: skip


@pytest.mark.parametrize("content", CSV_VARIANTS.values(), ids=CSV_VARIANTS)
def test_csv_variants_give_same_network(content):
    network = read_network(make_upload(content))
    assert get_link_weights(network) == {"Björn-Renée": 1.5, "Björn-Inès": 2, "Inès-Renée": 3}


@pytest.mark.parametrize(
    ("content", "line"), [('source,target\na,b\n"c,d\ne,f\n', 3), ('source,target\n"a,b\n"c",d\n', 2)]
)
def test_unclosed_quote_error_has_line_number(content, line):
    error = capture_input_error(read_network, make_upload(content))
    assert (error.code, error.values, error.file) == ("unclosed_quote", {"line": line}, "table.csv")


def test_line_numbers_allow_for_titles_and_multiline_cells():
    content = 'Title\n\nsource,target,note\na,b,"two\nlines"\nc\n\nd,e,"x\ny",excess\n,f,\nb,c\ng,g,\n'
    network = read_network(make_upload(content))
    assert set(get_link_weights(network)) == {"a-b", "b-c"}
    assert get_skipped_lines(network) == [1, 6, 8, 10, 12]


def test_quotes_inside_unquoted_cells_are_kept():
    table = read_table(make_upload('id\ttext\na\t"Hi" she said\nb\t5" disk\n'), max_lines=10)
    assert table.cells["text"].to_pylist() == ['"Hi" she said', '5" disk']


@given(
    st.lists(st.lists(st.text('ab ,;"\né#', max_size=5).map("x{}".format), min_size=2, max_size=2), min_size=1),
    st.sampled_from(",;\t|"),
)
def test_cells_and_line_numbers_match_csv_module(rows, delimiter):
    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter=delimiter)
    writer.writerow(["id", "text"])
    expected_lines = []
    for row in rows:
        expected_lines.append(buffer.getvalue().count("\n") + 1)
        writer.writerow(row)
    table = read_table(make_upload(buffer.getvalue()), max_lines=10_000)
    assert [list(row.values()) for row in table.cells.to_pylist()] == rows
    assert table.line_numbers.tolist() == expected_lines


def test_column_names_are_made_unique():
    table = read_table_head(TableFile(make_upload("Title\nA;;A\nx;1;2\n"), header=True), 10)
    assert table.column_names == ["A", "column 2", "A (3)"]


def test_reader_accepts_generated_column_names():
    file = make_upload("1,2,3\n4,5,6\n")
    *_, source, target = read_table_head(file, 10).column_names
    assert read_network(file, source=source, target=target).ids == ("2", "3", "5", "6")


def test_head_allows_truncation_inside_quoted_cell():
    cell = "é long\n" * 999
    table = read_table_head(make_upload("id,text\n" + f'a,"{cell}"\n' * 900), 10)
    assert table.get_preview(10)["text"].tolist() == [cell] * 10


@settings(max_examples=200)
@given(
    st.sampled_from([CSV, ROWS, RATINGS, "id,text\nInès,hi\n", "1 2 3 4\n2 3 1 20240101\n", ""]),
    st.lists(st.tuples(st.integers(0, 90), st.integers(0, 9), st.sampled_from(FUZZ_TOKENS) | st.binary()), max_size=5),
    st.booleans(),
)
def test_mutated_text_raises_only_input_error(text, mutations, is_compressed):
    data = bytearray(gzip.compress(text.encode(), mtime=0) if is_compressed else text.encode())
    for start, length, replacement in mutations:
        data[start : start + length] = replacement
    for reader in (read_network, read_ratings, lambda file: read_network(make_upload(CSV), file)):
        with contextlib.suppress(InputError):
            assert str(reader(make_upload(bytes(data))).report)
    with contextlib.suppress(InputError):
        assert read_table_head(make_upload(bytes(data)), 10).column_names
