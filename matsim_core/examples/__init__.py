"""Simulated examples, and published ones by download."""
