"""What several refiners have in common."""
