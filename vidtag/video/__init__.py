"""From a video file to its shots and keyframes, in one decode."""
