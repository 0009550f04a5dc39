"""Fake services on loopback, which refuse what the real ones refuse, and other helpers for the tests."""
