"""Keep whom each course's roster calls an instructor."""

from typing import Any

from django.db import migrations, models


def demote(apps: Any, editor: Any) -> None:
    """Make every platform's teacher an assistant until their next launch, and have the rosters read again."""
    using = editor.connection.alias
    launched = apps.get_model("lti", "Account").objects.using(using).values("staff")
    apps.get_model("web", "Person").objects.using(using).filter(pk__in=launched).update(role="assistant")
    apps.get_model("lti", "Context").objects.using(using).update(read_at=None)


class Migration(migrations.Migration):
    dependencies = [("lti", "0001_initial")]
    operations = [
        migrations.RemoveField("account", "listed"),
        migrations.AddField("context", "instructors", models.JSONField(default=list)),
        migrations.RunPython(demote, migrations.RunPython.noop),
    ]
