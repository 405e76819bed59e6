"""From a YAML suite to a plan of cells."""
