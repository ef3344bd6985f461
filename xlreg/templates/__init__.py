"""The example and template workbooks, and the data in them."""
