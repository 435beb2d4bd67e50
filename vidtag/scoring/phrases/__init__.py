"""The phrases and headings of what a video says and writes."""
