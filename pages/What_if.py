"""What changes if we act?"""

from ui.app.shell import run_page

run_page("whatif")
