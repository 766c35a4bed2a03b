"""Who will rate this next, and how?"""

from ui.app.shell import run_page

run_page("opinions")
