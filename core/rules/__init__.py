"""Rule packs, the standards in them, and the judge that gives each a status."""
