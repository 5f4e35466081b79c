"""The mixture of experts: a gate picks among mechanisms, and each has a model of its own."""
