"""The place and the name of the next migration."""

import pytest

from hybridflow.codebase.libraries.migrations import next_migration


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {"app/migrations/0009_a.py": "from django.db import migrations", "other/migrations/0020_b.py": "x = 1"},
            ("app/migrations", "app/migrations/0010_due_date.py", "python manage.py makemigrations --name due_date"),
        ),
        (
            {"db/drizzle/0003_a.sql": "select 1;", "db/drizzle/meta/0003_snapshot.json": "{}"},
            ("db/drizzle", "db/drizzle/0004_due_date.sql", "npx drizzle-kit generate --name due_date"),
        ),
        (
            {"db/new_migrations/2024-01-05-1200-a.js": "knex.schema", "db/old_migrations/patch-a.sql": "select 1;"},
            ("db/new_migrations", "", "npx knex migrate:make due_date"),
        ),
        (
            {
                "alembic/versions/9c_a.py": "from alembic import op\ndown_revision = None",
                "app/migrations/csv.py": "x = 1",
            },
            ("alembic/versions", "", "alembic revision --autogenerate -m due_date"),
        ),
        ({"store/migrations/v9.go": "package m"}, ("store/migrations", "store/migrations/v10.go", None)),
        ({"store/migrations/v2.3.0-a.js": "up()"}, ("store/migrations", "", None)),
        ({"store/migrations.go": "package store"}, ("", "", None)),
    ],
)
def test_the_next_migration_follows_the_real_ones(make_repo, files, expected):
    codebase = make_repo(files, git=False).codebase()
    assert next_migration("app/models.py", "due date", codebase, codebase.libraries)[1:] == expected


def test_a_package_that_is_only_named_migrations_is_no_place_for_one(make_repo):
    repo = make_repo({"app/migrations/__init__.py": "x = 1", "app/migrations/paprika.py": "x = 1"}, git=False)
    codebase = repo.codebase()
    assert next_migration("app/models.py", "due date", codebase, codebase.libraries) is None
