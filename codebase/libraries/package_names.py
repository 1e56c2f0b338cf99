"""What packages are called: in a manifest, by people, and in an import."""

import re
from fnmatch import translate

_MANIFESTS = {
    "python": "*requirements*.txt *requirements*.in constraints*.txt pyproject.toml Pipfile setup.py setup.cfg",
    "javascript": "package.json",
    "php": "composer.json",
    "go": "go.mod",
    "dart": "pubspec.yaml",
    "rust": "Cargo.toml",
    "java": "pom.xml build.gradle build.gradle.kts",
    "ruby": "Gemfile *.gemspec",
}
# The ecosystem whose packages templates and style sheets can load.
IN_PAGES = "javascript"
_MANIFEST = re.compile(
    "|".join(f"(?P<{name}>{'|'.join(map(translate, patterns.split()))})" for name, patterns in _MANIFESTS.items())
)
_MAJOR_VERSION = re.compile(r"[/.]v\d+$")
# What a name has only to say which language it is for.
_LANGUAGE_AFFIX = re.compile(
    r"^(?:go|node|python|php|ruby)-|^py-?|[-.]?(?:js|css|py)$|-(?:go|python|php|rs|ruby|binary)$|\d$"
)

# Packages that are named like words of everyday requests.
EVERYDAY_WORDS = frozenset(
    """
    archiver arrow async attrs backoff black blinker bottle build cache canvas chalk channels chart click color colors
    commander compression config cookie cookies cors coverage cron crypto csv daemon date debug decorator diff docker
    email entities env errors events expo express faker fetch file filelock form forms glob got history hooks http
    i18n icons image immutable ini installer json jwt ldap limiter link log logger mail markdown marked merge mime mock
    moment motion ms net next notifications oauth open packaging passport path pdf platform process progress prompts
    provider pump qrcode query queue random rate react regex request requests resolve responses retry rich router safety
    schedule schema search send serve sharp six storage stream sync sys table tar terminal test text three time tmp
    token tools twig typing url util uuid validator watch wheel which ws xml yaml zip
    """.split()
)
# Parts of a name that say nothing without the rest.
GENERIC_PARTS = frozenset(
    """
    adapter all api app apps auth base browser bundle cli client com common components contrib core data database db dev
    dom driver extension extensions for framework github in io is it lib main middleware new node of on org parser pkg
    plugin plugins preset runtime sdk server starter the to type types ui use user utils web with
    """.split()
)
NICKNAMES = {
    "drf": "djangorestframework",
    "pil": "pillow",
    "sklearn": "scikitlearn",
    "materialui": "mui",
    "jsdiff": "diff",
    "nest": "nestjs",
    "ts": "typescript",
}
# The Python packages whose modules cannot be told from their names.
_PYTHON_MODULES = {
    "attrs": "attr",
    "beautifulsoup4": "bs4",
    "djangorestframework": "rest_framework",
    "djangorestframeworksimplejwt": "rest_framework_simplejwt",
    "djangocorsheaders": "corsheaders",
    "djangofilter": "django_filters",
    "djangooauthtoolkit": "oauth2_provider",
    "dnspython": "dns",
    "gitpython": "git",
    "googleapipythonclient": "googleapiclient",
    "grpcio": "grpc",
    "mysqlclient": "MySQLdb",
    "opencvpython": "cv2",
    "opencvpythonheadless": "cv2",
    "pillow": "PIL",
    "protobuf": "google/protobuf",
    "pycryptodome": "Crypto",
    "pygithub": "github",
    "pymupdf": "fitz",
    "scikitimage": "skimage",
    "scikitlearn": "sklearn",
    "setuptools": "pkg_resources",
    "websocketclient": "websocket",
}


def plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def ecosystem_of(path: str) -> str:
    """The family of languages whose packages a manifest asks for. Empty for another file."""
    folder, _, name = path.rpartition("/")
    match = _MANIFEST.match(f"requirements-{name}" if folder.endswith("requirements") else name)
    return (match.lastgroup or "") if match else ""


def parts_of(name: str) -> list[str]:
    """Without a host and a major version."""
    name = _MAJOR_VERSION.sub("", name.lower())
    host, slash, rest = name.partition("/")
    return re.findall(r"[^\W_]+", rest if slash and "." in host else name)


def short_names(name: str) -> tuple[list[str], list[str]]:
    """What people call a package when they leave out its host, maker or language, and then its single words."""
    *makers, last = _MAJOR_VERSION.sub("", name).lstrip("@").split("/")
    if makers == ["types"]:
        return [], []
    maker = makers[-1:] if not last.startswith(("plugin", "eslint")) else []
    own = [last, _LANGUAGE_AFFIX.sub("", last), "/".join([*maker, last])]
    by_maker = [spelling for one in maker for spelling in (one, _LANGUAGE_AFFIX.sub("", one))]
    is_the_main_one = last in ("core", "framework", "client") or plain(last) in map(plain, by_maker)
    parts = [part for part in parts_of(last) if len(part) > 2]
    return [*own, *(by_maker if is_the_main_one or name.startswith("@") else [])], [*by_maker, *parts]


def without_language(name: str) -> str:
    """People call `stripe` by its repository's name, `stripe-node`."""
    return re.sub(r"(?i)^(?:go|node|python|php|ruby)-|-(?:go|node|js|py|python|php|rs|ruby|java)$", "", name)


def python_modules(name: str) -> set[str]:
    """The modules that a package may provide, each as `plain` spells it."""
    lower = name.lower().replace("_", "-")
    names = (lower, _LANGUAGE_AFFIX.sub("", lower), lower.removesuffix("-binary"), _PYTHON_MODULES.get(plain(name), ""))
    without_framework = re.sub(r"^(?:django|python)-|-(?:sdk|client|api)$", "", lower)
    return {plain(module) for module in (*names, without_framework) if module}
