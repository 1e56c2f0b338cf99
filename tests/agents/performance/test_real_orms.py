"""What the agent flags makes more queries as rows grow, and a constant number once its fix is applied."""

import json
import re
import subprocess
import sys

import pytest

from hybridflow.agents.performance import examine

MODELS = """\
from django.db import models
class Team(models.Model):
    name = models.TextField()
class Author(models.Model):
    team = models.ForeignKey(Team, models.CASCADE)
    def label(self):
        return self.team.name
    @property
    def vote_count(self):
        return 0
class Post(models.Model):
    body = models.TextField()
    author = models.ForeignKey(Author, models.CASCADE, related_name="posts")
class Note(models.Model):
    post = models.ForeignKey(Post, models.CASCADE)
class Book(models.Model):
    team = models.ForeignKey(Team, models.CASCADE, related_name="books", related_query_name="book")
class Flag(models.Model):
    team = models.OneToOneField(Team, models.CASCADE, related_name="flag", related_query_name="colours")
class Vote(models.Model):
    author = models.ForeignKey(Author, models.CASCADE)
"""
DJANGO_CASES = """\
from django.db.models import Count, prefetch_related_objects
from django.template.loader import render_to_string
from rest_framework import serializers
from shop.models import Author, Post, Team
class PostSerializer(serializers.ModelSerializer):
    team = serializers.CharField(source="author.team.name")
    class Meta:
        model = Post
        fields = ["team", "author", "note_set"]
def flagged_method():
    rows = Post.objects.all()
    return [post.author.label() for post in rows]
def flagged_nested():
    rows = Team.objects.all()
    return [post.body for team in rows for author in team.author_set.all() for post in author.posts.all()]
def flagged_count():
    rows = Post.objects.all()
    return [post.note_set.count() for post in rows]
def flagged_template():
    rows = Author.objects.order_by("id")
    return render_to_string("authors.html", {"authors": rows})
def flagged_serialiser():
    rows = Post.objects.all()
    return PostSerializer(rows, many=True).data
def flagged_defeated():
    rows = Author.objects.prefetch_related("posts")
    return [[post.id for post in author.posts.order_by("id")] for author in rows]
def flagged_query_name():
    rows = Team.objects.all()
    return [team.books.count() for team in rows]
def flagged_joined_query_name():
    rows = Team.objects.all()
    return [team.flag.id for team in rows]
def flagged_taken_name():
    rows = Author.objects.all()
    return [author.vote_set.count() for author in rows]
def flagged_nested_count():
    rows = Post.objects.all()
    return [post.author.vote_set.count() for post in rows]
def flagged_only():
    rows = Post.objects.only("body")
    return [post.author.team.name for post in rows]
def flagged_only_nested():
    rows = Post.objects.select_related("author").only("author__id")
    return [post.author.team.name for post in rows]
def flagged_only_reverse():
    rows = Team.objects.only("name")
    return [team.flag.id for team in rows]
def flagged_defer():
    rows = Post.objects.defer("author")
    return [post.author.id for post in rows]
def flagged_raw():
    rows = Post.objects.raw("SELECT * FROM shop_post")
    return [(post.author.id, post.note_set.count()) for post in rows]
def flagged_iterator():
    rows = Author.objects.iterator()
    return [[post.id for post in author.posts.all()] for author in rows]
def flagged_union():
    rows = Post.objects.filter(id__lt=2).union(Post.objects.filter(id__gt=1))
    return [post.author.id for post in rows]
def flagged_slice():
    rows = Post.objects.order_by("id")[:50]
    return [(post.author.id, post.note_set.count()) for post in rows]
def quiet_key():
    return [post.author_id for post in Post.objects.all()]
def quiet_parent():
    return [post.author.id for author in Author.objects.prefetch_related("posts") for post in author.posts.all()]
def quiet_count():
    return [author.posts.count() for author in Author.objects.prefetch_related("posts")]
"""
DJANGO_RUNNER = """\
import django
from django.conf import settings
settings.configure(
    INSTALLED_APPS=["shop"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
    TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}],
)
django.setup()
from django.core.management import call_command
from django.db import connection
from shop.models import Author, Book, Flag, Note, Post, Team, Vote
call_command("migrate", run_syncdb=True, verbosity=0)
connection.ensure_connection()
connection.connection.set_trace_callback(statements.append)
def add_row():
    author = Author.objects.create(team=Team.objects.create(name="a"))
    Note.objects.create(post=Post.objects.create(author=author))
    Book.objects.create(team=author.team), Flag.objects.create(team=author.team), Vote.objects.create(author=author)
def call(case):
    return case()
"""
TABLES = """\
from sqlalchemy import ForeignKey
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship
class Base(DeclarativeBase):
    id: Mapped[int] = mapped_column(primary_key=True)
class Team(Base):
    __tablename__ = "team"
class Author(Base):
    __tablename__ = "author"
    team_id = mapped_column(ForeignKey("team.id"))
    team = relationship("Team", lazy="joined", backref="authors")
    posts: Mapped[list["Post"]] = relationship(back_populates="author")
class Post(Base):
    __tablename__ = "post"
    author_id = mapped_column(ForeignKey("author.id"))
    author: Mapped[Author] = relationship(back_populates="posts")
"""
ALCHEMY_CASES = """\
from pydantic import BaseModel
from sqlalchemy import select
from sqlalchemy.orm import joinedload, selectinload
from tables import Author, Post, Team
class AuthorOut(BaseModel, from_attributes=True):
    id: int
class PostOut(BaseModel, from_attributes=True):
    author: AuthorOut
def flagged_parent(session):
    rows = session.query(Post)
    return [post.author.id for post in rows.all()]
def flagged_nested(session):
    query = select(Team)
    return [post.id for team in session.scalars(query) for author in team.authors for post in author.posts]
def flagged_schema(session):
    query = select(Post)
    return [PostOut.model_validate(post).author.id for post in session.scalars(query)]
def flagged_all(session):
    rows = session.query(Author).all()
    return [len(author.posts) for author in rows]
def flagged_options(session):
    options = [joinedload(Post.author).options(joinedload(Author.team))]
    rows = session.query(Post).options(*options)
    return [len(post.author.team.authors) for post in rows]
def quiet_joined(session):
    return [author.team.id for author in session.scalars(select(Author))]
"""
ALCHEMY_RUNNER = """\
from sqlalchemy import create_engine, event
from sqlalchemy.orm import Session
from tables import Author, Base, Post, Team
engine = create_engine("sqlite://")
Base.metadata.create_all(engine)
event.listen(engine, "before_cursor_execute", lambda *given: statements.append(given[2]))
def add_row():
    with Session(engine) as session, session.begin():
        session.add(Post(author=Author(team=Team())))
def call(case):
    with Session(engine) as session:
        return case(session)
"""
COUNTING = """\
import json, cases
report = {name: [] for name in vars(cases) if name.startswith(("flagged", "quiet"))}
for more in (2, 5):
    for _ in range(more):
        add_row()
    for name in report:
        statements.clear()
        result = call(getattr(cases, name))
        report[name].append([len(statements), result])
print(json.dumps(report))
"""
PAGE = "{% for author in authors %}{{ author.label }}{% for p in author.posts.all %}{{ p.id }}{% endfor %}{% endfor %}"
DJANGO = {
    "shop/__init__.py": "",
    "shop/models.py": MODELS,
    "shop/templates/authors.html": PAGE,
    "cases.py": DJANGO_CASES,
}


def mended(query, use, fix):
    """Do what each sentence of a fix says, to the line of its finding and the one that uses the rows."""
    for sentence in re.split(r"(?<=\.) (?=[A-Z])", fix):
        first, *rest = re.findall(r"`(.+?)`", sentence)
        if sentence.startswith("Add"):
            last = f".{rest[0]}" if rest and rest[0] in query else ""
            query = query.removesuffix(last) + first + last
        elif sentence.startswith("Put the rows in a list"):
            query += f"; rows = list(rows); {first}"
        elif sentence.startswith("Give"):
            query = query.replace(first, first.replace("()", f"({rest[0]}=100)"))
        elif sentence.startswith("Stop leaving out"):
            query = re.sub(rf'\.defer\("{first}"\)', "", query.replace(".only(", f'.only("{first}", '))
        elif sentence.endswith("instead of counting."):
            use = re.sub(r"\w+\.count\(\)", first, use)
        else:
            query = re.sub(r"posts\.order_by\(.*?\)", first, query)
    return query, use


@pytest.mark.parametrize(
    ("files", "runner"),
    [(DJANGO, DJANGO_RUNNER), ({"tables.py": TABLES, "cases.py": ALCHEMY_CASES}, ALCHEMY_RUNNER)],
    ids=["django", "sqlalchemy"],
)
def test_flagged_code_grows_and_its_fix_does_not(make_repo, files, runner):
    repo = make_repo(files)

    def run():
        codebase = repo.codebase()
        program = [sys.executable, "-B", "-c", f"statements = []\n{runner}{COUNTING}"]
        done = subprocess.run(program, cwd=codebase.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        report, findings = json.loads(done.stdout), examine(codebase, codebase.paths("source")).findings
        growing = {name for name, (few, many) in report.items() if many[0] > few[0]}
        assert {codebase.facts("cases.py").symbol_at(each.line).name for each in findings} == growing
        return growing, findings, {name: runs[1][1] for name, runs in report.items()}

    growing, findings, results = run()
    assert growing == set(re.findall(r"flagged_\w+", files["cases.py"]))
    lines = files["cases.py"].splitlines()
    for line, fix in {(each.line, each.fix) for each in findings}:
        lines[line - 1 : line + 1] = mended(lines[line - 1], lines[line], fix)
    repo.write({"cases.py": "\n".join(lines)})
    assert run() == (set(), [], results)
