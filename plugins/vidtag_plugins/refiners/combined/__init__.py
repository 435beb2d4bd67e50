"""The default refiner for photos."""
