"""The default learner. Start reading at `learner.py`.

It keeps the idea of Jiménez and Corchuelo's Roller, a propositional rule over a node and those neighbours that prove
useful, and departs from the paper in these ways:

- Each slot has its own rule, a conjunction of conditions that all its labelled nodes share. Many are perfect on a few
  pages, so the search takes the cheapest: the one that is likeliest to be about the template (`conditions`).
- Every occurrence of a value may be the labelled one, and none is a negative example.
- A list's records are learnt as nodes of their own (`records`), and slots are learnt within their scopes (`values`).
- The unlabelled records of a list are guessed from the labelled ones (`guessing`).
- A token transducer, as in Sleiman and Corchuelo's architecture, cuts a value out of a longer text (`values.cutting`).

A level is one class of records. A scope is the part of a page where one record's values may stand. A way is one
selector for a slot's nodes, with what to read from them. A spare is a fallback way, for where the first finds nothing.
"""
