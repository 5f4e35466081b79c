"""Keeping and sharing the work: the project file, links, reports and scripts."""
