"""eRSM, the evidential regression-based similarity of Ha et al., J. Appl. Phys. 133, 053904."""
