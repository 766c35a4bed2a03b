"""Source localization: ranking the nodes at which a cascade may have started."""
