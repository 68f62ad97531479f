"""Put the text viewer on a page."""
