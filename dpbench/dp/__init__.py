"""Dynamic programmes as circuits: a recurrence, its wiring, and the kernel that runs it."""
