"""Rule packs and their loader."""
