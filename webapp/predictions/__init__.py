"""A finished search's answers for new data."""
