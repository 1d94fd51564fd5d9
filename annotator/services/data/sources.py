"""Which records are a site's or a project's current ones, and the others that can be chosen."""

from typing import NamedTuple

from annotator.models import Job, Project, Run, Site
from annotator.services.data.record_sets import RecordSet, RunRecords, StoredRecords
from annotator.services.runs import lifecycle


class Source(NamedTuple):
    """The records to show: of one `site`, or else of all the project's sites but those that are `left_out`."""

    project: Project
    site: Site | None
    sets: list[RecordSet]
    left_out: tuple[Site, ...] = ()

    @property
    def runs(self) -> list[Run]:
        """None for stored pages."""
        return [one.run for one in self.sets if one.run]

    @property
    def run(self) -> Run | None:
        """The run of its one site."""
        return self.sets[0].run if self.site and self.sets else None


def current(site: Site) -> Source:
    """The run that is under way, the last good one, or the newest. Only before any run, the stored pages."""
    run = lifecycle.active_run(site) or lifecycle.last_good_run(site) or lifecycle.runs_of(site).first()
    return of_run(site, run) if run else of_stored_pages(site)


def of_run(site: Site, run: Run) -> Source:
    return Source(site.project, site, [RunRecords(run)])


def of_stored_pages(site: Site) -> Source:
    return Source(site.project, site, [StoredRecords(site.live_rule)] if site.live_rule else [])


def of_all_sites(project: Project, *, stored_pages: bool) -> Source:
    """Each site's last good run. If `stored_pages`, or while no site has one, each site's stored pages."""
    sites = list(project.sites.select_related("live_rule").defer("urls", "vouched", "inputs", "live_rule__scores"))
    runs = {} if stored_pages else lifecycle.newest_runs(project, good=True)
    sets: list[RecordSet] = [RunRecords(run) for run in runs.values()]
    sets = sets or [StoredRecords(site.live_rule) for site in sites if site.live_rule]
    by_id = {site.pk: site for site in sites}
    for one in sets:
        one.version.site = by_id.pop(one.version.site_id)
    return Source(project, None, sets, tuple(by_id.values()))


def learning_job(site: Site) -> Job | None:
    return site.jobs.filter(kind__in=("learn", "get-all"), state__in=Job.ACTIVE).order_by("id").first()
