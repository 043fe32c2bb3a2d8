"""What everything else builds on: units, progress, and writing files safely."""
