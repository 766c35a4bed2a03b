import engine
from tests.support.factories.uploads import get_link_weights, make_upload

EDGES = "source,target\nana,ben\nben,7\n"
NEAR_MATCH_NODES = "id,text\nana,a\n@Ben,b\n7.0,c\n"


def test_near_matches_are_suggested_but_not_applied_by_default():
    network = engine.read_network(make_upload(EDGES), make_upload(NEAR_MATCH_NODES))
    assert network.n_nodes == 5
    assert network.diagnostics[0].parameters == ("loose_ids",)


def test_loose_ids_applies_spelling_of_links():
    network = engine.read_network(make_upload(EDGES), make_upload(NEAR_MATCH_NODES), loose_ids=True)
    assert network.nodes["text"].to_dict() == {"ana": "a", "ben": "b", "7": "c"}
    assert network.diagnostics[0].values == {"match_count": 3, "id_count": 3, "near_match_count": 2}


def test_join_to_matches_ratings():
    network = engine.read_network(make_upload(EDGES))
    ratings = engine.read_ratings(make_upload("user,item,rating,time\nANA,x,5,1\nben,x,1,2\n"))
    match_diagnostic, *_ = engine.join_to(network, ratings).report
    assert match_diagnostic.values == {"match_count": 1, "id_count": 2, "near_match_count": 1}
    assert "(50%)" in match_diagnostic.text
    assert engine.join_to(network, ratings, loose_ids=True).user_ids == ("ana", "ben")


def test_join_to_matches_cascades():
    network = engine.read_network(make_upload(EDGES))
    cascades = engine.read_cascades(make_upload("cascade,node,time\nm,@ana,1\n"))
    assert engine.join_to(network, cascades, loose_ids=True).sizes_in(network).tolist() == [1]


def test_posts_join_by_author_even_if_post_ids_match_more_nodes():
    posts = "id,author,text\n1,2,one\n2,2,two\n3,1,three\n"
    network = engine.read_network(make_upload("source,target\n1,2\n2,3\n"), make_upload(posts))
    assert network.nodes["text"].dropna().to_dict() == {"2": "one\ntwo", "1": "three"}


def test_node_table_extends_attributes_of_graph_file():
    graph = "graph [ node [ id 1 age 3 ] node [ id 2 age 4 ] edge [ source 1 target 2 ] ]"
    network = engine.read_network(make_upload(graph), make_upload("id,text\n2,hi\n9,ho\n"))
    assert network.nodes.loc["2"].tolist() == ["hi", "4"]
    assert network.nodes["age"]["1"] == "3"
    assert get_link_weights(network) == {"1-2": 1}
