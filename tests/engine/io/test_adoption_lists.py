"""Pasted adoptions."""

import pandas as pd
import pytest

import engine
from engine.io.readers.adoption_lists import read_adoption_list

NETWORK = engine.read_network(
    pd.DataFrame({"source": ["007"], "target": ["b"]}),
    pd.DataFrame({"id": ["007", "b"], "name": ["Bond, J", "Ben Ito"]}),
)
CASCADES = engine.read_cascades(pd.DataFrame({"cascade": "x", "node": ["007", "b"], "time": "2024-03-01"}))
MARCH_FIRST = 1_709_251_200


@pytest.mark.parametrize(
    "text",
    [
        "007, 2024-03-01\nb, 2024-03-01 00:01",
        "Node\tTime\nBen Ito\t2024-03-01T01:01+01:00\n\nBond, J\t2024-03-01",
        '"Bond, J",2024-03-01\nb;2024-03-01 00:01\n007,2024-03-02',
        f"007 {MARCH_FIRST}\nb 2024-03-01 00:01",
    ],
)
def test_layouts_give_same_adoptions(text):
    adoptions = read_adoption_list(text, CASCADES, NETWORK)
    assert adoptions.to_dict("list") == {"node": ["007", "b"], "time": [MARCH_FIRST, MARCH_FIRST + 60]}


@pytest.mark.parametrize("line", ["b", "b, 5", ", 2024-03-01", "b, 01/02/2024", "b, inf", "b" * 200_000], ids=range(6))
def test_invalid_line_is_reported_by_number(line):
    with pytest.raises(engine.InputError) as raised:
        read_adoption_list(f"007, 2024-03-01\n\n{line}", CASCADES, NETWORK)
    assert (raised.value.code, raised.value.values["line"]) == ("invalid_line", 3)
