"""The entry point of the dashboard, and its Home page."""

from ui.app.shell import run_page

run_page("home")
