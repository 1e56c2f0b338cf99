"""The products between which an application may choose, and how code that is written for one gives itself away."""

import re
from functools import cache
from typing import NamedTuple

from ..files import words


class Backend(NamedTuple):
    title: str
    # What it is for. Those of one purpose can stand in for one another.
    purpose: str
    # Its names in requests, in code and in packages, each as lower-case words.
    names: tuple[str, ...]
    # Text that only it understands.
    dialect: tuple[str, ...] = ()

    def is_named_in(self, text: str) -> bool:
        return _naming(self.names).search(words.spaced(text)) is not None or bool(_naming(self.names).search(text))

    @property
    def in_dialect(self) -> re.Pattern[str]:
        return re.compile("|".join(map(_marker, self.dialect)))


def _marker(text: str) -> str:
    """Whole words only. One in small letters may have capitals, and `Str::uuid()` is no cast."""
    pattern = re.sub(r"^(?=\w)|(?<=[^\W_])$", r"\\b", re.escape(text)) + (r"(?!\()" if text.startswith("::") else "")
    return f"(?i:{pattern})" if text.islower() and not text.startswith("::") else pattern


@cache
def _naming(names: tuple[str, ...]) -> re.Pattern[str]:
    spelled = "|".join("[ _./-]?".join(name.split()) for name in names)
    return re.compile(rf"(?i)(?<![a-z\d])(?:{spelled})\d?(?![a-z\d])")


def _backends(purpose: str, *rows: str) -> list[Backend]:
    """A row has a title, other names and a dialect, with bars between them and commas within."""
    found: list[Backend] = []
    for row in rows:
        title, names, dialect = (cell.strip() for cell in [*row.split("|"), "", ""][:3])
        spoken = (title.lower(), *filter(None, names.split(", ")))
        found.append(Backend(title, purpose, spoken, tuple(filter(None, dialect.split(", ")))))
    return found


DATABASE = "database"
BACKENDS = (
    *_backends(
        DATABASE,
        "SQLite | libsql, aiosqlite | PRAGMA, AUTOINCREMENT, INSERT OR REPLACE, INSERT OR IGNORE, julianday(, VACUUM, "
        "datetime('now', USING fts5, COLLATE NOCASE",
        "PostgreSQL | postgres, pgsql, pg, psql, psycopg, pgx, pq, asyncpg | ilike, jsonb, jsonb_, tsvector, "
        "to_tsvector, DISTINCT ON, ::text, ::int, ::date, ::uuid, ::interval, RETURNING, ANY($, date_trunc(, "
        "SKIP LOCKED, plpgsql, bigserial, timestamptz, array_agg(, string_agg(, extract(epoch, to_char(, "
        "date_bin(, generate_series(, at time zone, nulls last, ON CONFLICT",
        "MySQL | mariadb, pymysql, mysqlclient, mysqli | ON DUPLICATE KEY, AUTO_INCREMENT, INSERT IGNORE, utf8mb4, "
        "InnoDB, group_concat(, DATE_FORMAT(, DATE_SUB(, FULLTEXT, AGAINST(, AGAINST (, ifnull(, IF(",
        "SQL Server | mssql, sqlsrv",
        "Oracle | oracledb",
        "MongoDB | mongo, mongoose, pymongo",
        "ClickHouse",
        "CockroachDB | cockroach",
        "DynamoDB",
    ),
    *_backends(
        "file storage",
        "S3 | minio, boto",
        "Azure Blob | azblob, azure storage",
        "Google Cloud Storage | gcs",
        "WebDAV",
    ),
    *_backends(
        "queue or cache",
        "Redis | ioredis, predis, valkey",
        "Memcached | memcache",
        "RabbitMQ | amqp, amqplib, pika",
        "Kafka | kafkajs",
        "NATS",
        "SQS",
        "Celery",
        "BullMQ",
        "Sidekiq",
        "Delayed Job",
        "Huey",
        "Dramatiq",
    ),
    *_backends(
        "search engine",
        "Elasticsearch",
        "OpenSearch",
        "Meilisearch | meili",
        "Typesense",
        "Solr",
        "Algolia | algoliasearch",
        "Whoosh",
        "Tantivy",
        "Bleve",
        "TNTSearch",
    ),
    *_backends("language model", "OpenAI", "Anthropic", "Ollama", "Gemini", "Bedrock"),
    *_backends("payment provider", "Stripe", "PayPal", "Paddle", "Braintree", "Lemon Squeezy"),
    *_backends("mail service", "SMTP", "SendGrid", "Mailgun", "Postmark"),
)
