import networkx as nx
import pandas as pd
import pytest

import engine
from engine.views.pseudonyms.pseudonymizer import Pseudonymizer
from engine.views.report.html import build_html_report
from engine.views.section import Section


def test_pseudonymized_report_rejects_section_with_real_labels():
    network = engine.Network.from_networkx(nx.path_graph(["ana", "ben"]))
    sections = [Section("", "From ana")]
    with pytest.raises(engine.InputError) as error:
        build_html_report("", network, engine.lay_out(network), sections, formatter=Pseudonymizer(network))
    assert error.value.code == "formatter_mismatch"


def test_report_escapes_markup_in_every_field():
    network = engine.Network.from_networkx(nx.path_graph(2))
    markup = "<img src=x>"
    section = Section(markup, markup, caveats=[markup], table=pd.DataFrame({markup: [markup]}), code_lines=[markup])
    html = build_html_report(markup, network, engine.lay_out(network), [section])
    assert markup not in html
    assert html.count("&lt;img src=x&gt;") == 8
