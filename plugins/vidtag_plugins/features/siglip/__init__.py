"""SigLIP 2 (Tschannen et al., 2025), which puts pictures and words in one space."""
