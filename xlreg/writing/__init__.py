"""The words, labels and charts that several tools share."""
