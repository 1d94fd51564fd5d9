"""What the app stores. Snapshots, rule versions and results never change once written."""

from annotator.models.accounts import ApiToken, Membership, Role, SignInToken
from annotator.models.annotations import Annotation, AnnotationStep
from annotator.models.comparisons import Comparison, ComparisonRun
from annotator.models.jobs import Job
from annotator.models.ontology import OntologyFile, Slot
from annotator.models.pages import Page, PageContent, PageResource, Resource
from annotator.models.projects import Project
from annotator.models.results import PageResult, RecordRow, RuleVersion
from annotator.models.runs import Delivery, FailedPage, Repair, Run, RunChange, RunRecord, RunSample, Source

__all__ = [
    "Annotation",
    "AnnotationStep",
    "ApiToken",
    "Comparison",
    "ComparisonRun",
    "Delivery",
    "FailedPage",
    "Job",
    "Membership",
    "OntologyFile",
    "Page",
    "PageContent",
    "PageResource",
    "PageResult",
    "Project",
    "RecordRow",
    "Repair",
    "Resource",
    "Role",
    "RuleVersion",
    "Run",
    "RunChange",
    "RunRecord",
    "RunSample",
    "SignInToken",
    "Slot",
    "Source",
]  # fmt: skip
