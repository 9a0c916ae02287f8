"""What is made from the stored matches: their review, the club's records, and the night's pairings."""
