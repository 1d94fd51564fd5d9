"""The queue of background jobs: starting, watching, cancelling and recovering them."""
