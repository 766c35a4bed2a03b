"""Did my data load as I meant?"""

from ui.app.shell import run_page

run_page("network")
