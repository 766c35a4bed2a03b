"""What do these people talk about?"""

from ui.app.shell import run_page

run_page("topics")
