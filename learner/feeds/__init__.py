"""From a rule to a feed: crawling, noticing breakage, repair, and extraction on a cluster."""
