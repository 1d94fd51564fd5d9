import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Page",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("url", models.TextField(blank=True)),
                ("title", models.TextField(blank=True)),
                ("rendered", models.BooleanField(default=False)),
                ("digest", models.CharField(max_length=64)),
                ("sketch", models.BinaryField(default=b"")),
                ("warnings", models.JSONField(default=list)),
                ("created", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "ordering": ("id",),
            },
        ),
        migrations.CreateModel(
            name="Project",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("learner", models.CharField(default="roller", max_length=40)),
                ("base_learner", models.CharField(blank=True, max_length=40)),
                ("scorer", models.CharField(blank=True, max_length=40)),
                ("locale", models.CharField(blank=True, max_length=20)),
                ("class_name", models.CharField(default="Record", max_length=200)),
                ("class_iri", models.TextField(blank=True)),
                ("namespace", models.TextField(blank=True)),
                ("is_demo", models.BooleanField(default=False)),
                ("created", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.IntegerField()),
                ("scheduled", models.BooleanField(default=False)),
                ("urls", models.JSONField()),
                ("vouched", models.JSONField(default=list)),
                ("sitemap", models.BooleanField()),
                ("max_pages", models.IntegerField()),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "outcome",
                    models.CharField(blank=True, choices=[("good", "Good"), ("broken", "Broken")], max_length=10),
                ),
                ("complete", models.BooleanField(default=False)),
                ("pages_read", models.IntegerField(default=0)),
                ("pages_failed", models.IntegerField(default=0)),
                ("pages_waiting", models.IntegerField(default=0)),
                ("record_count", models.IntegerField(default=0)),
                ("filled", models.JSONField(default=list)),
                ("alarms", models.JSONField(default=list)),
                ("standard", models.TextField(blank=True)),
                ("announced", models.BooleanField(db_index=True, default=False)),
                ("compared_with", models.IntegerField(null=True)),
                ("key", models.JSONField(default=list)),
                ("added", models.IntegerField(default=0)),
                ("changed", models.IntegerField(default=0)),
                ("removed", models.IntegerField(default=0)),
                ("unseen", models.IntegerField(default=0)),
                ("without_key", models.IntegerField(default=0)),
                ("sharing_key", models.IntegerField(default=0)),
            ],
            options={
                "ordering": ("-number",),
            },
        ),
        migrations.CreateModel(
            name="RuleVersion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.IntegerField()),
                ("learner", models.CharField(max_length=130)),
                ("body", models.BinaryField()),
                ("slots", models.JSONField()),
                ("basis", models.CharField(max_length=64)),
                ("labelled_pages", models.IntegerField()),
                ("scores", models.TextField(blank=True)),
                ("unscored_because", models.TextField(blank=True)),
                ("curve", models.TextField(default="[]")),
                ("warnings", models.JSONField(default=list)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("used", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rule_versions",
                        to="annotator.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Annotation",
            fields=[
                (
                    "page",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="annotation",
                        serialize=False,
                        to="annotator.page",
                    ),
                ),
                ("labels", models.TextField(default="{}")),
                ("summary", models.TextField(default="{}")),
                ("revision", models.IntegerField(default=0)),
                ("last_edit", models.CharField(blank=True, max_length=64)),
                ("step", models.IntegerField(default=0)),
                ("last_step", models.IntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="PageContent",
            fields=[
                (
                    "page",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="content",
                        serialize=False,
                        to="annotator.page",
                    ),
                ),
                ("body", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="ApiToken",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("ending", models.CharField(max_length=4)),
                ("read_only", models.BooleanField(default=False)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("last_used", models.DateTimeField(null=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="api_tokens",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Comparison",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("plan", models.TextField(blank=True)),
                ("total", models.IntegerField(default=0)),
                ("problems", models.JSONField(default=list)),
                ("started", models.DateTimeField(null=True)),
                ("search", models.TextField(blank=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="comparisons", to="annotator.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ComparisonRun",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=64)),
                ("data", models.TextField()),
                ("current", models.BooleanField(default=True)),
                (
                    "comparison",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="annotator.comparison"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="OntologyFile",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="annotator.project",
                    ),
                ),
                ("name", models.TextField()),
                ("vocabulary", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Source",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="source",
                        serialize=False,
                        to="annotator.project",
                    ),
                ),
                ("urls", models.JSONField(default=list)),
                ("vouched", models.JSONField(default=list)),
                ("sitemap", models.BooleanField(default=False)),
                ("max_pages", models.IntegerField(default=1000)),
                ("delay", models.FloatField(default=1)),
                ("obey_robots", models.BooleanField(default=True)),
                ("sealed_headers", models.TextField(blank=True)),
                ("headers_origin", models.TextField(blank=True)),
                ("key", models.JSONField(default=list)),
                ("keep_runs", models.IntegerField(default=30)),
                ("last_number", models.IntegerField(default=0)),
                ("schedule", models.CharField(blank=True, max_length=200)),
                ("time_zone", models.CharField(default="UTC", max_length=64)),
                ("next_run", models.DateTimeField(db_index=True, null=True)),
                ("webhook_url", models.TextField(blank=True)),
                ("webhook_vouched", models.JSONField(default=list)),
                ("sealed_webhook_secret", models.TextField(blank=True)),
            ],
        ),
        migrations.AddField(
            model_name="page",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="pages", to="annotator.project"
            ),
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "role",
                    models.CharField(
                        choices=[("viewer", "Viewer"), ("editor", "Editor"), ("owner", "Owner")], max_length=10
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="memberships", to="annotator.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=20)),
                ("arguments", models.JSONField(default=dict)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        db_index=True,
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("progress", models.FloatField(default=0)),
                ("message", models.TextField(blank=True)),
                ("problems", models.JSONField(default=list)),
                ("cancel_requested", models.BooleanField(default=False)),
                ("worker", models.CharField(blank=True, max_length=32)),
                ("heartbeat", models.DateTimeField(null=True)),
                ("attempts", models.IntegerField(default=0)),
                ("dismissed", models.BooleanField(default=False)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("ended", models.DateTimeField(null=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="jobs", to="annotator.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("message_id", models.CharField(max_length=40)),
                ("event", models.CharField(max_length=20)),
                ("body", models.TextField()),
                ("attempts", models.IntegerField(default=0)),
                ("due", models.DateTimeField(db_index=True, null=True)),
                ("delivered", models.BooleanField(default=False)),
                ("answer", models.TextField(blank=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="deliveries", to="annotator.project"
                    ),
                ),
            ],
            options={
                "ordering": ("-id",),
            },
        ),
        migrations.CreateModel(
            name="PageResult",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("fits", models.BooleanField()),
                ("template", models.TextField(blank=True)),
                ("record_count", models.IntegerField()),
                ("filled", models.JSONField(default=dict)),
                ("digest", models.CharField(max_length=64)),
                (
                    "page",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="results", to="annotator.page"
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="results", to="annotator.ruleversion"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RecordRow",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.IntegerField()),
                ("data", models.TextField()),
                ("text", models.TextField()),
                ("sort_keys", models.JSONField()),
                ("doubtful", models.BooleanField()),
                (
                    "result",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="rows", to="annotator.pageresult"
                    ),
                ),
            ],
            options={
                "ordering": ("position",),
            },
        ),
        migrations.CreateModel(
            name="Repair",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="repair",
                        serialize=False,
                        to="annotator.run",
                    ),
                ),
                ("pages", models.IntegerField(default=0)),
                ("changes", models.TextField(default="[]")),
                ("examples", models.BinaryField(default=b"")),
            ],
        ),
        migrations.AddField(
            model_name="run",
            name="job",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.RESTRICT, related_name="+", to="annotator.job"
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="annotator.project"
            ),
        ),
        migrations.CreateModel(
            name="FailedPage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("page", models.TextField()),
                ("error", models.TextField(blank=True)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="failures", to="annotator.run"
                    ),
                ),
            ],
            options={
                "ordering": ("id",),
            },
        ),
        migrations.CreateModel(
            name="Resource",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64)),
                ("content_type", models.TextField()),
                ("body", models.BinaryField()),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="resources", to="annotator.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PageResource",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("url", models.TextField()),
                (
                    "page",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="resources", to="annotator.page"
                    ),
                ),
                (
                    "resource",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="uses", to="annotator.resource"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="run",
            name="version",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.RESTRICT, related_name="runs", to="annotator.ruleversion"
            ),
        ),
        migrations.AddField(
            model_name="project",
            name="live_rule",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="annotator.ruleversion"
            ),
        ),
        migrations.CreateModel(
            name="RunChange",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("added", "Added"),
                            ("changed", "Changed"),
                            ("removed", "Removed"),
                            ("unseen", "Unseen"),
                        ],
                        max_length=10,
                    ),
                ),
                ("page", models.TextField()),
                ("detail", models.TextField(blank=True)),
                ("before", models.TextField(blank=True)),
                ("after", models.TextField(blank=True)),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="changes",
                        to="annotator.run",
                    ),
                ),
            ],
            options={
                "ordering": ("id",),
            },
        ),
        migrations.CreateModel(
            name="RunRecord",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.IntegerField()),
                ("page", models.TextField()),
                ("url", models.TextField()),
                ("detail", models.TextField(blank=True)),
                ("partial", models.BooleanField(default=False)),
                ("data", models.TextField()),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="records",
                        to="annotator.run",
                    ),
                ),
            ],
            options={
                "ordering": ("position",),
            },
        ),
        migrations.CreateModel(
            name="RunSample",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("page", models.TextField()),
                ("annotation", models.TextField()),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="samples", to="annotator.run"
                    ),
                ),
            ],
            options={
                "ordering": ("id",),
            },
        ),
        migrations.CreateModel(
            name="SignInToken",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("single_use", models.BooleanField(default=False)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Slot",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("iri", models.TextField(blank=True)),
                ("datatype", models.CharField(default="text", max_length=20)),
                ("range", models.TextField(blank=True)),
                ("many", models.BooleanField(null=True)),
                ("class_name", models.CharField(blank=True, max_length=200)),
                ("class_iri", models.TextField(blank=True)),
                ("position", models.IntegerField()),
                ("colour", models.SmallIntegerField(default=0)),
                ("deleted", models.BooleanField(default=False)),
                (
                    "parent",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotator.slot"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="slots", to="annotator.project"
                    ),
                ),
            ],
            options={
                "ordering": ("position", "id"),
            },
        ),
        migrations.CreateModel(
            name="AnnotationStep",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.IntegerField()),
                ("labels", models.TextField()),
                (
                    "annotation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="steps", to="annotator.annotation"
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="page",
            constraint=models.UniqueConstraint(fields=("project", "digest"), name="page_stored_once"),
        ),
        migrations.AddConstraint(
            model_name="page",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="page_named_once"),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(fields=("project", "user"), name="one_role_in_a_project"),
        ),
        migrations.AddConstraint(
            model_name="comparison",
            constraint=models.UniqueConstraint(fields=("project", "user"), name="one_comparison_each"),
        ),
        migrations.AddField(
            model_name="repair",
            name="job",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.RESTRICT, related_name="+", to="annotator.job"
            ),
        ),
        migrations.AddField(
            model_name="repair",
            name="version",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="annotator.ruleversion"
            ),
        ),
        migrations.AddConstraint(
            model_name="resource",
            constraint=models.UniqueConstraint(fields=("project", "digest"), name="resource_stored_once"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(fields=("project", "number"), name="run_numbered_once"),
        ),
        migrations.AddConstraint(
            model_name="ruleversion",
            constraint=models.UniqueConstraint(fields=("project", "number"), name="version_numbered_once"),
        ),
        migrations.AddConstraint(
            model_name="pageresult",
            constraint=models.UniqueConstraint(fields=("version", "page"), name="page_extracted_once"),
        ),
        migrations.AddIndex(
            model_name="runchange",
            index=models.Index(fields=["run", "kind", "id"], name="changes_by_kind"),
        ),
        migrations.AddConstraint(
            model_name="runrecord",
            constraint=models.UniqueConstraint(fields=("run", "position"), name="record_stored_once"),
        ),
        migrations.AddConstraint(
            model_name="annotationstep",
            constraint=models.UniqueConstraint(fields=("annotation", "number"), name="step_stored_once"),
        ),
    ]
