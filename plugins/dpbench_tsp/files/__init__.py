"""Cities and tours in files."""

from dpbench_tsp.files.tsplib import TsplibReader

READERS = (TsplibReader,)
