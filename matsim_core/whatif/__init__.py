"""What if: sweeps, screening and suggestions, over a fitted predictor."""
