import pytest

from annotator.services.runs import lifecycle
from annotator.services.runs.sources import set_source
from tests.changing_shop import ChangingShop
from tests.shop_project import teach


@pytest.fixture(autouse=True)
def own_folder(settings, tmp_path):
    settings.DATA_FOLDER = tmp_path


@pytest.fixture
def site():
    with ChangingShop() as site:
        yield site


@pytest.fixture
def slots(project, site, user):
    """The project has a rule for the site, and the site for its source."""
    slots = teach(project, site.url)
    set_source(project.first_site, f"{site.url}/list/1", delay=0, typed_by=user)
    return slots


@pytest.fixture
def run_now(project, slots, work):
    def run_now():
        number = lifecycle.start_run(project.first_site).number
        work()
        return lifecycle.runs_of(project).get(number=number)

    return run_now
