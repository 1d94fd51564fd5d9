import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0004_whole_sites"),
    ]

    operations = [
        migrations.AddField(
            model_name="ruleversion",
            name="agreement",
            field=models.TextField(default="[]"),
        ),
        migrations.AddField(
            model_name="ruleversion",
            name="learnt_from",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="run",
            name="drawn_from",
            field=models.JSONField(null=True),
        ),
        migrations.CreateModel(
            name="DrawnPage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.IntegerField()),
                ("kind", models.CharField(choices=[("list", "List"), ("detail", "Detail")], max_length=10)),
                ("is_part", models.BooleanField(default=False)),
                ("url", models.TextField()),
                ("way", models.TextField(blank=True)),
                ("failure", models.TextField(blank=True)),
                ("gave", models.TextField()),
                ("ready", models.BooleanField(default=False)),
                ("gives", models.TextField(blank=True)),
                ("uncopied_because", models.TextField(blank=True)),
                (
                    "answer",
                    models.CharField(
                        blank=True, choices=[("yes", "Yes"), ("no", "No"), ("skip", "Skip")], max_length=10
                    ),
                ),
                ("wrong", models.JSONField(default=list)),
                ("missed", models.JSONField(default=list)),
                ("revision", models.IntegerField(default=0)),
                ("label_revision", models.IntegerField(default=0)),
                (
                    "page",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="annotator.page"
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="drawn",
                        to="annotator.run",
                    ),
                ),
            ],
            options={
                "ordering": ("position",),
                "constraints": [models.UniqueConstraint(fields=("run", "position"), name="page_drawn_once")],
            },
        ),
    ]
