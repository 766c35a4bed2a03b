"""How large will a running cascade get, and who adopts next?"""

from ui.app.shell import run_page

run_page("forecast")
