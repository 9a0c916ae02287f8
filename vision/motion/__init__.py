"""What moves in a frame: its registration, the view from above, the background, blobs and hands."""
