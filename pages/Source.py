"""Where did it start, and how sure are we?"""

from ui.app.shell import run_page

run_page("source")
