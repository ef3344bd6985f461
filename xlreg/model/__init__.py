"""A fitted model, and what several tools work out from it."""
