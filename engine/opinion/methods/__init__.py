"""Opinion prediction methods, one module each. `engine.opinion.registry` discovers them."""
