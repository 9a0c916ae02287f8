"""The dashboard's routes, one blueprint to a module."""
