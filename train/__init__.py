"""Training: encoders, objectives and the one loop. Needs the `train` extra."""
