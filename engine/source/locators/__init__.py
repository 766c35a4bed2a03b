"""Source locators, one per module. `registry` discovers them."""
