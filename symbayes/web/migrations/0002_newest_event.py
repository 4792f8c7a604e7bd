"""Index each assignment's events in the order in which they were added."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("web", "0001_initial")]
    operations = [
        migrations.AddIndex("event", models.Index(fields=["assignment", "id", "person"], name="newest_event"))
    ]
