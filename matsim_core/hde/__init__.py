"""HDE, hierarchical dependence extraction (Morée and Arita, Phys. Rev. B 110, 014502)."""
