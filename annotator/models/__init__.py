"""What the app stores. Snapshots, rule versions and results never change once written."""

from annotator.models.accounts import SignInToken
from annotator.models.annotations import Annotation, AnnotationStep
from annotator.models.jobs import Job
from annotator.models.ontology import OntologyFile, Slot
from annotator.models.pages import Page, PageContent, PageResource, Resource
from annotator.models.projects import Project
from annotator.models.results import PageResult, RecordRow, RuleVersion

__all__ = [
    "Annotation", "AnnotationStep", "Job", "OntologyFile", "Page", "PageContent", "PageResource", "PageResult",
    "Project", "RecordRow", "Resource", "RuleVersion", "SignInToken", "Slot",
]  # fmt: skip
