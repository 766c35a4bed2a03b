"""The `headwater` command."""

import argparse
import os
from pathlib import Path

from headwater import APP_PATH, PUBLISH_VARIABLE


def main() -> None:
    parser = argparse.ArgumentParser(
        description="Start the Headwater dashboard.",
        epilog="Other options are passed to `streamlit run`, such as --server.port 8600 or --server.address HOST.",
    )
    parser.add_argument(
        "--publish", type=Path, metavar="DIRECTORY", help="offer the .headwater projects in DIRECTORY as samples"
    )
    arguments, streamlit_options = parser.parse_known_args()
    if arguments.publish:
        if not arguments.publish.is_dir():
            parser.error(f"{arguments.publish} is not a directory")
        os.environ[PUBLISH_VARIABLE] = str(arguments.publish.resolve())

    # Jobs already run in parallel, and OpenBLAS threads busy-wait when the cores are oversubscribed. OpenBLAS reads
    # this variable once, when NumPy is imported.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

    # Imported before the server opens its port, so that the first page does not wait for them.
    import pandas  # noqa: F401
    import pyvis  # noqa: F401
    from streamlit.web.cli import main as run_streamlit

    run_streamlit(["run", str(APP_PATH), *streamlit_options], prog_name="headwater")
