"""The table of the browser tabs that workers keep open for users who browse in the studio."""

from django.contrib.auth.models import User
from django.db import models


class LiveTab(models.Model):
    """What passes between a user's studio and the worker that has their tab."""

    site = models.ForeignKey("Site", models.CASCADE, related_name="live_tabs")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    sealed_order = models.TextField(blank=True)
    """What the tab is to do next. It is encrypted, as it may hold a password."""
    state = models.TextField(default="{}")
    copy = models.BinaryField(default=b"")
    """The last snapshot of its page."""
    picture = models.BinaryField(default=b"")
    """A PNG of the page on which a step failed."""
    heartbeat = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["site", "user"], name="one_tab_each"),)
