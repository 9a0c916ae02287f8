"""What is drawn over an exported video: the score bug, the captions and the tracks."""
