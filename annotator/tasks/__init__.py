"""The work of background jobs. A kind of job is a function here, and a line in `jobs.queue.KINDS`."""
