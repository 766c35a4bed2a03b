"""Source localization that is learned from other observed cascades."""
