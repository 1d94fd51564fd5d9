"""The default learner.

It keeps the idea of Jiménez and Corchuelo's Roller, a propositional rule over a node and those neighbours that prove
useful, and departs from the paper in these ways:

- Each slot has its own rule, a conjunction of conditions that all its labelled nodes share. Many are perfect on a few
  pages, so the search takes the one that is likeliest to be about the template (`costs`).
- Every occurrence of a value may be the labelled one, and none is a negative example.
- A list's records are learnt as nodes of their own (`boundaries`), and slots are learnt within them.
- A token transducer, as in Sleiman and Corchuelo's architecture, cuts a value out of a longer text (`cutting`).
"""
