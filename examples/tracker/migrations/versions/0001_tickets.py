import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade():
    op.create_table("ticket", sa.Column("id", sa.Integer), sa.Column("title", sa.String(200)))
    op.execute("CREATE VIRTUAL TABLE ticket_words USING fts5(title)")
