"""Where pictures come from: photographs, recordings, streams and cameras."""
