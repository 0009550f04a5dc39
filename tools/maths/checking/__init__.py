"""A second method for each kind of result, mostly in mpmath."""
