"""The types that pass between stages, and the protocols that plugins follow."""
