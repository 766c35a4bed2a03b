"""How do I keep this, or pass it on?"""

from ui.app.shell import run_page

run_page("save")
