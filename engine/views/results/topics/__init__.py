"""Text, tables and charts for topic models."""
