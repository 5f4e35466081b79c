"""Which descriptors matter: kernel-ridge subset search, and subgroup relevance."""
