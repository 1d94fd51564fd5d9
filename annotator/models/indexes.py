"""The table of search indexes over records."""

from django.db import models


class StoredIndex(models.Model):
    """The index of a run's records, or of those that a rule version finds on the stored pages.

    It is only a cache: one that is missing or out of date is built again from the records.
    """

    run = models.OneToOneField("Run", models.CASCADE, null=True, related_name="+")
    version = models.OneToOneField("RuleVersion", models.CASCADE, null=True, related_name="+")
    basis = models.CharField(max_length=100)
    """Changes whenever the records do."""
    body = models.BinaryField()
    """An `annotator.reporting.record_index.RecordIndex` as MessagePack."""
