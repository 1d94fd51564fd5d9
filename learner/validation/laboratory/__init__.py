"""Compares learners on datasets, as sections 3 and 4 of the Roller paper do. docs/laboratory.md is the manual."""

from learner.validation.laboratory.comparison import Comparison
from learner.validation.laboratory.csv_file import write_csv
from learner.validation.laboratory.journal import Journal
from learner.validation.laboratory.ranking import Weights
from learner.validation.laboratory.report import Report, report_of
from learner.validation.laboratory.runs import Failure, Limits, Measure, Run
from learner.validation.laboratory.splits import Protocol
from learner.validation.laboratory.tables import Table, tables_of, verdict
from learner.validation.laboratory.variants import Variant, parse_variants

__all__ = [
    "Comparison", "Failure", "Journal", "Limits", "Measure", "Protocol", "Report", "Run", "Table", "Variant", "Weights",
    "parse_variants", "report_of", "tables_of", "verdict", "write_csv",
]  # fmt: skip
