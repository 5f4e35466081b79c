"""Powder patterns: reading, preparation, distances, clustering, matching and simulation."""
