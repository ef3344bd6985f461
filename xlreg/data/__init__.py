"""From cells to a Table, and the rules that decide which of its rows are observations."""
