"""scikit-learn's CART tree, with each leaf as a line.

scikit-learn knows no categories, so it gets a yes-or-no column for each of the commonest categories among the vectors
that have a slot.
"""

from functools import partial

import numpy as np
from scipy.sparse import csc_array
from sklearn.tree import DecisionTreeClassifier

from learner.learners.paper.base_learners.growing import SEED
from learner.learners.paper.heartbeat import with_pulse
from learner.learners.paper.table import NULL, Table
from learner.rules.paper.decision_list import Condition, DecisionList, Line

CATEGORIES = 20
"""The most categories of a feature that get a column."""


def tree(table: Table) -> DecisionList:
    bins = table.bins
    positives = table.histogram(np.flatnonzero(table.labels != NULL), table.copies)
    inputs: list[tuple[int, int]] = []
    """Each column's variable, and its category's bin or its number's first."""
    rows, values = [], []
    for variable, feature in np.ndindex(len(table.bindings), len(bins.names)):
        table.pulse()
        codes, start = table.codes(variable, bins.names[feature]), int(bins.starts[feature])
        if bins.numeric[feature]:
            # A tree needs only the order of the numbers, and their codes survive its 32-bit floats.
            columns = {start: codes}
        else:
            counts = positives[variable, start : start + bins.sizes[feature]]
            commonest = np.argsort(-counts, kind="stable")[:CATEGORIES].tolist()
            columns = {start + code: codes == code for code in commonest if counts[code]}
        for place, column in columns.items():
            inputs.append((variable, place))
            rows.append(np.flatnonzero(column).astype(np.int32))
            values.append(column[rows[-1]].astype(np.float32))
    edges = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    matrix = csc_array((np.concatenate(values), np.concatenate(rows), edges), (len(table), len(inputs)))
    learner = DecisionTreeClassifier(random_state=SEED)
    grown = with_pulse(partial(learner.fit, matrix, table.labels, table.copies), table.pulse).tree_
    lines = []
    paths: list[tuple[int, tuple[Condition, ...]]] = [(0, ())]
    while paths:
        node, path = paths.pop()
        if grown.children_left[node] >= 0:
            variable, place = inputs[grown.feature[node]]
            if place < bins.first_number:
                left, right = table.equal(variable, place).negated(), table.equal(variable, place)
            else:
                below = place + int(grown.threshold[node])
                left, right = table.cut(variable, below, below + 1)
            paths += [(grown.children_left[node], (*path, left)), (grown.children_right[node], (*path, right))]
        elif (slot := learner.classes_[grown.value[node].argmax()]) != NULL:
            lines.append(Line(slot=table.slots[slot], conditions=path))
    return DecisionList(tuple(lines))
