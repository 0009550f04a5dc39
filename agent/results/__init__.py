"""From a tool's return value to what is stored, shown and cited."""
