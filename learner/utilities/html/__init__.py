"""One HTML page: reading it from bytes within the limits, and the snapshot that stores it with its resources."""
