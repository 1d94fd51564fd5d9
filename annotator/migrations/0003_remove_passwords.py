from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def remove_passwords(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    # Every start loads the migrations, and few run this one.
    from annotator.services.stored_passwords import remove_stored_passwords

    if editor.connection.vendor == "sqlite":
        editor.execute("PRAGMA secure_delete = ON")  # or the old text would stay in the file's free space
    for project_id in list(apps.get_model("annotator", "Project").objects.values_list("id", flat=True)):
        remove_stored_passwords(apps, project_id)
    if editor.connection.vendor == "postgresql":
        # Later migrations share this transaction, and cannot alter a table that has checks pending.
        editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("annotator", "0002_step_author")]

    operations = [migrations.RunPython(remove_passwords, migrations.RunPython.noop)]
