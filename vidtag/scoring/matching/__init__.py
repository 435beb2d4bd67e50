"""Finding tags in what is said and written."""
