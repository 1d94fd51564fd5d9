from typing import Any

import django.db.models.deletion
from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

_OF_THE_PROJECT = ("webhook_url", "webhook_vouched", "sealed_webhook_secret")


def give_each_project_a_site(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    """The site takes the project's source, locale, rules, pages, runs and jobs. The webhook stays with the project."""

    def rows(model: str, **conditions: object) -> Any:
        return apps.get_model("annotator", model)._default_manager.filter(**conditions)

    for project in list(rows("Project").order_by("id")):
        source = rows("Source", project=project).values().first() or {"project_id": project.pk}
        webhook = {name: source.pop(name) for name in _OF_THE_PROJECT if name in source}
        rows("Project", pk=project.pk).update(last_run=source.pop("last_number", 0), **webhook)
        site = rows("Site").create(locale=project.locale, live_rule_id=project.live_rule_id, **source)
        for model in ("Page", "RuleVersion", "Run", "Job"):
            rows(model, project=project).update(site=site)
    if editor.connection.vendor == "postgresql":  # which cannot alter a table that has checks pending
        editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0003_remove_passwords"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="LiveTab",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("sealed_order", models.TextField(blank=True)),
                ("state", models.TextField(default="{}")),
                ("copy", models.BinaryField(default=b"")),
                ("picture", models.BinaryField(default=b"")),
                ("heartbeat", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Site",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(blank=True, max_length=100)),
                ("locale", models.CharField(blank=True, max_length=20)),
                ("urls", models.JSONField(default=list)),
                ("vouched", models.JSONField(default=list)),
                ("sitemap", models.BooleanField(default=False)),
                ("max_pages", models.IntegerField(default=1000)),
                ("delay", models.FloatField(default=1)),
                ("obey_robots", models.BooleanField(default=True)),
                ("language", models.CharField(blank=True, max_length=40)),
                ("steps", models.TextField(default="{}")),
                ("inputs", models.TextField(default="[]")),
                ("sealed_headers", models.TextField(blank=True)),
                ("headers_origin", models.TextField(blank=True)),
                ("sealed_secrets", models.TextField(blank=True)),
                ("sealed_session", models.TextField(blank=True)),
                ("sign_in_hosts", models.JSONField(default=list)),
                ("secrets_origin", models.TextField(blank=True)),
                ("key", models.JSONField(default=list)),
                ("keep_runs", models.IntegerField(default=30)),
                ("schedule", models.CharField(blank=True, max_length=200)),
                ("time_zone", models.CharField(default="UTC", max_length=64)),
                ("next_run", models.DateTimeField(db_index=True, null=True)),
            ],
            options={
                "ordering": ("id",),
            },
        ),
        migrations.RemoveConstraint(
            model_name="page",
            name="page_stored_once",
        ),
        migrations.AddField(
            model_name="comparison",
            name="basis",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name="delivery",
            name="by_mail",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="project",
            name="condition",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="project",
            name="last_run",
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name="project",
            name="mail_to",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="project",
            name="sealed_webhook_secret",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="project",
            name="tell_when",
            field=models.CharField(
                choices=[
                    ("always", "After every run"),
                    ("change", "When a record is added, changed or removed"),
                    ("condition", "When a record comes to meet a condition"),
                ],
                default="always",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="project",
            name="webhook_url",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="project",
            name="webhook_vouched",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="ruleversion",
            name="guessed",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="run",
            name="ending",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="run",
            name="inputs",
            field=models.TextField(default="[]"),
        ),
        migrations.AddField(
            model_name="run",
            name="lacks_only_details",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="run",
            name="needs_sign_in",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="run",
            name="paused",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="run",
            name="picture",
            field=models.BinaryField(default=b""),
        ),
        migrations.AddField(
            model_name="run",
            name="steps",
            field=models.TextField(default="{}"),
        ),
        migrations.AddField(
            model_name="run",
            name="without_browser",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="runrecord",
            name="fetched",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="slot",
            name="key",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="livetab",
            name="user",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="site",
            name="live_rule",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="annotator.ruleversion"
            ),
        ),
        migrations.AddField(
            model_name="site",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="sites", to="annotator.project"
            ),
        ),
        migrations.AddField(
            model_name="livetab",
            name="site",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="live_tabs", to="annotator.site"
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="site",
            field=models.ForeignKey(
                default=None,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="jobs",
                to="annotator.site",
            ),
        ),
        migrations.AddField(
            model_name="page",
            name="site",
            field=models.ForeignKey(
                default=None,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="pages",
                to="annotator.site",
            ),
        ),
        migrations.AddField(
            model_name="ruleversion",
            name="site",
            field=models.ForeignKey(
                default=None,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="rule_versions",
                to="annotator.site",
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="site",
            field=models.ForeignKey(
                default=None,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="runs",
                to="annotator.site",
            ),
        ),
        migrations.RunPython(give_each_project_a_site),
        migrations.AlterField(
            model_name="job",
            name="site",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="jobs", to="annotator.site"
            ),
        ),
        migrations.AlterField(
            model_name="page",
            name="site",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="pages", to="annotator.site"
            ),
        ),
        migrations.AlterField(
            model_name="ruleversion",
            name="site",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="rule_versions", to="annotator.site"
            ),
        ),
        migrations.AlterField(
            model_name="run",
            name="site",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="annotator.site"
            ),
        ),
        migrations.RemoveField(
            model_name="project",
            name="live_rule",
        ),
        migrations.RemoveField(
            model_name="project",
            name="locale",
        ),
        migrations.AddConstraint(
            model_name="page",
            constraint=models.UniqueConstraint(fields=("site", "digest"), name="page_stored_once"),
        ),
        migrations.DeleteModel(
            name="Source",
        ),
        migrations.AddConstraint(
            model_name="site",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="site_named_once"),
        ),
        migrations.AddConstraint(
            model_name="livetab",
            constraint=models.UniqueConstraint(fields=("site", "user"), name="one_tab_each"),
        ),
    ]
