"""Scoring a model on a file of questions."""
