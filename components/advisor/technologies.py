"""The technologies that a text is about."""

import re
from urllib.parse import urlsplit

# Each with the other words that give it away. None is an everyday word.
_KNOWN = """
    kubernetes k8s kubectl kustomize apiversion, docker dockerfile, terraform, pulumi, ansible, nginx, istio, argocd,
    prometheus promql, grafana, opentelemetry, datadog, kafka, rabbitmq, redis, elasticsearch opensearch, clickhouse,
    postgres postgresql, mysql, mongodb, dynamodb, bigquery, dbt, pyspark, graphql, grpc protobuf, openapi, aws boto3,
    gcp gcloud, azure, cloudflare, vercel, firebase, supabase, stripe, twilio, shopify, salesforce, keycloak, auth0,
    oauth, celery, sqlalchemy, alembic, prisma, pydantic, pandas, pytorch, tensorflow, langchain, webpack, vite,
    tailwind, svelte sveltekit, playwright, cypress, webrtc, webassembly wasm, bazel, gradle, cmake, systemd, jenkins,
    django, fastapi, flask, laravel, nextjs, vue, flutter, nestjs
"""
ALIASES = {names[0]: tuple(names) for names in map(str.split, _KNOWN.split(","))}
_MEANT = {alias: name for name, aliases in ALIASES.items() for alias in aliases}
# Sites about anything, and the parts of a host's name that say nothing.
_GENERAL = frozenset(
    """google bing duckduckgo stackoverflow stackexchange medium reddit wikipedia youtube github githubusercontent
    gitlab npmjs pypi localhost example www docs doc developer developers dev api learn help support raw en wiki
    readthedocs pkg blog mozilla""".split()
)


def named_in(text: str) -> list[str]:
    return list(dict.fromkeys(_MEANT[word] for word in re.findall(r"[a-z][a-z0-9]+", text.lower()) if word in _MEANT))


def of_site(address: str) -> str | None:
    """The subject of a site of documentation: `stripe` for `https://docs.stripe.com/api`."""
    try:
        parts = urlsplit(address)
        labels = (parts.hostname or "").split(".")[:-1]
    except ValueError:
        return None
    own = [label for label in labels if label not in _GENERAL and re.fullmatch(r"[a-z][\w-]{2,}", label)]
    if known := named_in(" ".join(own)):
        return known[0]
    is_documentation = re.search(r"doc|developer|guide|reference|manual", address.lower())
    return own[-1] if own and is_documentation else None
