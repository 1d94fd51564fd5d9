import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0005_check_a_sample"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="recordrow",
            name="sort_keys",
        ),
        migrations.RemoveField(
            model_name="recordrow",
            name="text",
        ),
        migrations.AddField(
            model_name="pageresult",
            name="links",
            field=models.JSONField(null=True),
        ),
        migrations.CreateModel(
            name="StoredIndex",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("basis", models.CharField(max_length=100)),
                ("body", models.BinaryField()),
                (
                    "run",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotator.run"
                    ),
                ),
                (
                    "version",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotator.ruleversion",
                    ),
                ),
            ],
        ),
    ]
