"""A camera referee for crokinole and carrom."""
