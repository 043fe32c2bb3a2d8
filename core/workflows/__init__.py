"""The jobs besides a plan review: as-builts, county screening, the register and tracing."""
