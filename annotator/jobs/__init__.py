"""Work that runs in a worker process. A kind of job is a module with `run`, and a line in `queue.KINDS`."""
