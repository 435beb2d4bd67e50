"""Dividing a video where its topic changes, and naming each section."""
