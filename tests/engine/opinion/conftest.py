from tests.support.factories.ratings import small_tree_ensemble  # noqa: F401
