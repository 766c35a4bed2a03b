"""The settings of the Forecast page."""

from dataclasses import dataclass


@dataclass
class ForecastSettings:
    use_pasted: bool = False
    pasted_text: str = ""
    moment_text: str = ""  # empty selects the default
    moment_cascade: str | None = None  # the cascade that `moment_text` was typed for; None for a pasted one
    horizon_text: str = ""  # empty selects the default

    def get_moment_text(self, cascade_name: str | None) -> str:
        """Return the moment that was typed for `cascade_name`. That of another cascade would rarely fall within it."""
        return self.moment_text if cascade_name == self.moment_cascade else ""

    def set_moment_text(self, cascade_name: str | None, text: str) -> None:
        self.moment_cascade = cascade_name
        self.moment_text = text
