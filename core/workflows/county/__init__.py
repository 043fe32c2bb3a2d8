"""Many parcels or many submittals at once."""
