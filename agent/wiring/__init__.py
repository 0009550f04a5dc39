"""From the built-in tools, the owner's options and a user's settings, to an `Agent`."""
