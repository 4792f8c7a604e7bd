"""One writer a format. Writers only format."""
