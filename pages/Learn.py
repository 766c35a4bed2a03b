"""Why does it work?"""

from ui.app.shell import run_page

run_page("learn")
