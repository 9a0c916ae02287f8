"""What the pages call to read and change matches, photos, reviews and videos."""
