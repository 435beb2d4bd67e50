"""The user's indexed videos and corrections, in one SQLite file. `api.Library` is the way in."""
