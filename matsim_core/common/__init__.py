"""What every method shares: errors, limits, folds, Gaussian processes, maps and trees."""
