"""The compiled loops. Each works on one instance, and the networks' in single precision."""
