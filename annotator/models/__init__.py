"""The app's database tables. Snapshots, rule versions and results never change once written."""

from annotator.models.accounts import ApiToken, Membership, Role, SignInToken
from annotator.models.annotations import Annotation, AnnotationStep
from annotator.models.comparisons import Comparison, ComparisonRun
from annotator.models.drawn_pages import DrawnPage
from annotator.models.indexes import StoredIndex
from annotator.models.jobs import Job
from annotator.models.live_tabs import LiveTab
from annotator.models.ontology import OntologyFile, Slot
from annotator.models.pages import Page, PageContent, PageResource, Resource
from annotator.models.projects import Project
from annotator.models.results import PageResult, RecordRow, RuleVersion
from annotator.models.runs import Delivery, FailedPage, Repair, Run, RunChange, RunRecord, RunSample
from annotator.models.sites import Site
