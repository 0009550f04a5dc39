"""How a log looks. The live page and the exported page share all of it."""
