"""What each kind of background job does. A kind is a module here with `run`, and a line in `jobs.queue.KINDS`."""
