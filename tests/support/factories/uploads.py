"""In-memory files like the dashboard's uploads, and summaries of what the readers return for them."""

import io
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from engine.errors import InputError


def make_upload(content, name="table.csv"):
    """Return a named binary stream of the `str` or `bytes` in `content`."""
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    file.name = name
    return file


def make_workbook(**sheets):
    """Return the bytes of an .xlsx file. Each keyword is a sheet name with a list of rows."""
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()


def make_parquet(**columns):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file)
    return file.getvalue()


def make_zip(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def get_link_weights(network):
    """Return the weights by "tail>head" or, in an undirected network, by the sorted endpoints joined with "-"."""
    edges = network.to_networkx().edges(data="weight")
    if network.directed:
        return {f"{tail}>{head}": weight for tail, head, weight in edges}
    return {"-".join(sorted([tail, head])): weight for tail, head, weight in edges}


def get_skipped_lines(data):
    """Return the sorted line numbers that `data.report` lists as skipped."""
    return sorted(line for diagnostic in data.report if diagnostic.kind == "skipped" for line in diagnostic.lines)


def get_diagnostic(data, code):
    """Return the only diagnostic in `data.report` that has `code`."""
    (diagnostic,) = [diagnostic for diagnostic in data.report if diagnostic.code == code]
    return diagnostic


def get_diagnostic_codes(data):
    return [diagnostic.code for diagnostic in data.report]


def capture_input_error(function, *args, **kwargs):
    """Return the `InputError` that `function(*args, **kwargs)` must raise."""
    with pytest.raises(InputError) as exception_info:
        function(*args, **kwargs)
    return exception_info.value
