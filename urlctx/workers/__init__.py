"""Runs extraction off the event loop, in processes that can be capped and killed."""
