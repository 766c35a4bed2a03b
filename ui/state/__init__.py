"""Session state, jobs and stored settings. No module here renders an element."""
