"""The means of declaring a cell function, a report, a section and an option."""
