"""How does this message or product spread?"""

from ui.app.shell import run_page

run_page("cascade")
