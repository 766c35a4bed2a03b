"""The results of the Forecast page."""
