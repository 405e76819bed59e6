"""Compiled loops. Most take `starts, neighbours, weights, counts`, as `Graphs.run` gives them."""
