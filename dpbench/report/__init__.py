"""Claims, tables and figures, made from stored results alone."""
