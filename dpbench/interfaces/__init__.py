"""What a plugin implements: one concept a file."""
