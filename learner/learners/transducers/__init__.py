"""The reference architecture's learners: one skeleton, and a technique each for its conditions."""
