"""The tables of a project's slots and of its uploaded ontology."""

from django.db import models

COLOURS = 8
"""How many slot colours static/css/tokens.css has."""


class Slot(models.Model):
    """A slot of the project's records or, with `parent`, of nested ones. Labels refer to it by id, never by name."""

    project = models.ForeignKey("Project", models.CASCADE, related_name="slots")
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")
    name = models.CharField(max_length=200)
    iri = models.TextField(blank=True)
    datatype = models.CharField(max_length=20, default="text")
    range = models.TextField(blank=True)
    """The datatype that an uploaded ontology gives the property."""
    many = models.BooleanField(null=True)
    key = models.BooleanField(default=False)
    """Whether it is one of the slots that together identify a record of its class."""
    class_name = models.CharField(max_length=200, blank=True)
    """Set where the slot holds nested records."""
    class_iri = models.TextField(blank=True)
    position = models.IntegerField()
    colour = models.SmallIntegerField(default=0)
    deleted = models.BooleanField(default=False)
    """A deleted slot keeps its row, and so its labels, which are out of sight until it is restored."""

    class Meta:
        ordering = ("position", "id")

    @property
    def holds_records(self) -> bool:
        return bool(self.class_name)


class OntologyFile(models.Model):
    """The OWL file that was uploaded last, kept so that a class can be picked from it."""

    project = models.OneToOneField("Project", models.CASCADE, primary_key=True, related_name="+")
    name = models.TextField()
    vocabulary = models.TextField()
    """Its classes, a `learner.dataset.owl.Vocabulary`, as JSON."""
