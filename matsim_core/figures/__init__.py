"""Result in, plotly Figure out."""
