"""Tours through cities that lie in clusters."""
