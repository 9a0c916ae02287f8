"""Trains the disc net on rendered pictures, and measures the disc finder."""
