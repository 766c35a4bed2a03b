"""The graph view's payloads and browser code, independent of the page that hosts it."""
