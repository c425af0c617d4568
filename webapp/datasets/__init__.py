"""Uploads: stored, read once on a worker, and frozen with their split."""
