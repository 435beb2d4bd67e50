"""Which tags to suggest from what is said and written, and the order of all suggestions."""
