"""Examples from a spreadsheet: a column of pages, a column a slot, a row a record. docs/formats.md describes it.

`read_table` needs no page. Once the caller has the pages that the table names, `label` finds the values on them.
"""

from learner.dataset.examples.spreadsheets.labelling import TableLabels, label, likeliest_page
from learner.dataset.examples.spreadsheets.table import ExampleTable, ListedPage, read_table

__all__ = ["ExampleTable", "ListedPage", "TableLabels", "label", "likeliest_page", "read_table"]
