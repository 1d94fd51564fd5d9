"""The tables of stored pages and of their style sheets, images and fonts."""

from django.db import models


class Page(models.Model):
    """A stored page, with what lists show of it. Its HTML is in `PageContent`."""

    project = models.ForeignKey("Project", models.CASCADE, related_name="pages")
    site = models.ForeignKey("Site", models.CASCADE, related_name="pages")
    name = models.TextField()
    """The address or file name, made unique in the project: results and messages name a page by it."""
    url = models.TextField(blank=True)
    title = models.TextField(blank=True)
    rendered = models.BooleanField(default=False)
    digest = models.CharField(max_length=64)
    """Of the address and the HTML."""
    sketch = models.BinaryField(default=b"")
    """Of its markup, by which pages are grouped into templates without being read."""
    warnings = models.JSONField(default=list)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("id",)
        constraints = (
            models.UniqueConstraint(fields=["site", "digest"], name="page_stored_once"),
            models.UniqueConstraint(fields=["project", "name"], name="page_named_once"),
        )

    @property
    def short_name(self) -> str:
        """The end of the name, which is what tells the pages of one site apart."""
        _, scheme, rest = self.name.partition("://")
        host, slash, path = rest.partition("/")
        return (slash + path if path else host) if scheme else self.name.rpartition("/")[2]


class PageContent(models.Model):
    """A page's snapshot without its resources, as compressed MessagePack."""

    page = models.OneToOneField(Page, models.CASCADE, primary_key=True, related_name="content")
    body = models.BinaryField()


class Resource(models.Model):
    """A style sheet, image or font, stored once however many of the project's pages use it."""

    project = models.ForeignKey("Project", models.CASCADE, related_name="resources")
    digest = models.CharField(max_length=64)
    content_type = models.TextField()
    body = models.BinaryField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=["project", "digest"], name="resource_stored_once"),)


class PageResource(models.Model):
    """The use of a resource by a page, under the address that the page gives it."""

    page = models.ForeignKey(Page, models.CASCADE, related_name="resources")
    url = models.TextField()
    resource = models.ForeignKey(Resource, models.CASCADE, related_name="uses")
