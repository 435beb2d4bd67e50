"""Measuring results against ground truth, and reporting the figures."""
