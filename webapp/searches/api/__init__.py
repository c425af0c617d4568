"""The HTTP API of searches and spaces."""
