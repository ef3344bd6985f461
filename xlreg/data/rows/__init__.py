"""The rules that tell a table's observations from its totals, headings and notes."""
