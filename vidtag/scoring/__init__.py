"""From scores to spans and verdicts, with corrections applied."""
