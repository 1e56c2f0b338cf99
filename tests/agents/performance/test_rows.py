"""Rows that are followed from their query: the order of a trace, the cache and the limits."""

from hybridflow.agents.performance import examine
from hybridflow.agents.performance.rows import tracing

DJANGO = """\
from django.db import models
class Team(models.Model):
    name = models.TextField()
class Author(models.Model):
    team = models.ForeignKey(Team, models.CASCADE, related_name="members")
class PostQuerySet(models.QuerySet):
    def shown(self):
        return self.filter(shown=True)
    def full(self):
        return self.shown().select_related("author")
class Joined(models.Manager):
    def get_queryset(self):
        return super().get_queryset().select_related("author")
class Post(models.Model):
    title = models.TextField()
    body = models.TextField()
    author = models.ForeignKey("Author", models.CASCADE)
    tags = models.ManyToManyField("Tag")
    objects = PostQuerySet.as_manager()
    joined = Joined()
    def __str__(self):
        return f"{self.author}"
    @property
    def byline(self):
        return self.author.name
    def credit(self, long=False):
        return self.author.name if long else ""
    def signed(self):
        return self.author_name if hasattr(self, "author_name") else self.author.name
    def replies(self):
        return Post.objects.filter(parent=self).count()
class Tag(models.Model):
    name = models.TextField()
"""
LOOP = "for p in {}:\n    print({})"
ALL = "Post.objects.all()"


def view(code):
    return (
        "from blog.models import *\nfrom blog.models import Author, Post, Team\ndef view(request):\n    "
        + code.replace("\n", "\n    ")
    )


def test_a_shared_query_is_mended_by_the_caller_that_needs_more(found):
    files = {
        "blog/models.py": DJANGO,
        "store.py": f"from blog.models import Post\ndef recent_posts():\n    return {ALL}\n",
    }
    (finding,) = found(files | {"a.py": "from store import recent_posts\n" + LOOP.format("recent_posts()", "p.byline")})
    assert finding.evidence.place == "a.py:2"
    assert [step.place for step in finding.trace] == ["store.py:3", "a.py:2", "a.py:3", "blog/models.py:25"]


ELOQUENT = {
    "app/Book.php": """
        <?php namespace App;
        class Book extends Model {
            public function pages(): HasMany { return $this->hasMany(Page::class); }
            public function scopeVisible($query) { return $query->where('visible', true); }
        }
    """,
    "resources/views/cards.blade.php": '@forelse($books as $book) <x-card class="a" :the-book="$book" /> @empty @endforelse',
    "resources/views/components/card.blade.php": "@php $n = $theBook->pages->count(); @endphp",
}


def test_rows_are_followed_from_a_repository_through_a_controller_into_a_view(found):
    files = ELOQUENT | {
        "app/Books.php": "<?php namespace App;\nclass Books { function getPaged($n) {\nreturn Book::visible()->paginate($n); } }",
        "app/Web.php": "<?php namespace App;\nclass Web { function __construct(private Books $all) {}\nfunction index() { return view('cards')->with('books', $this->all->getPaged(20)); } }",
    }
    (finding,) = found(files)
    names = [step.place.rpartition("/")[2] for step in finding.trace]
    assert names == ["Books.php:3", "Web.php:3", "cards.blade.php:1", "card.blade.php:1"]
    assert found(files | {"app/Boot.php": "<?php Model::automaticallyEagerLoadRelationships();"}) == []


def test_a_result_is_reused_until_its_template_or_the_models_change(make_repo, monkeypatch):
    page = "{% for p in posts %}{{ p.author }}{% endfor %}"
    code = view(f"return render(request, 'a.html', {{'posts': {ALL}}})")
    repo, walks = make_repo({"blog/models.py": DJANGO, "a.py": code, "templates/a.html": page, "b.py": ""}), []
    monkeypatch.setattr(tracing, "RowPolicy", lambda *given, real=tracing.RowPolicy: walks.append(1) or real(*given))

    def count_after(files):
        walks.clear()
        codebase = repo.write(files).codebase()
        return len(examine(codebase, codebase.paths("source")).findings)

    assert count_after({}) == 1 and walks
    assert count_after({"b.py": "A = 2"}) == 1 and not walks
    assert count_after({"templates/a.html": page.replace("author", "writer")}) == 0
    assert count_after({"blog/models.py": DJANGO.replace("    author = ", "    writer = ")}) == 1


def test_recursion_and_deep_nesting_end_and_the_report_says_where(make_repo):
    chain = "".join(f"def f{n}(p):\n    f{n + 1}(p)\n" for n in range(30))
    again = "def again(p):\n    return again(p.author.post_set.all()[0])\n"
    page = "{% include 'a.html' %}" + "{% for p in posts %}" * 500 + "{{ p.author }}"
    code = view(f"for p in {ALL}:\n    f0(p), again(p)\nrender(request, 'a.html', {{'posts': {ALL}}})")
    codebase = make_repo(
        {"blog/models.py": DJANGO, "a.py": f"{code}\n{chain}{again}", "templates/a.html": page}
    ).codebase()
    findings, gave_up = examine(codebase, codebase.paths("source"))
    assert "lazy-relation" in {each.rule for each in findings}
    assert any("`a.py:5`" in each.text for each in gave_up)


def test_the_relations_of_one_query_are_one_finding_that_names_those_left(found):
    def audit(query):
        return found({"blog/models.py": DJANGO, "a.py": view(LOOP.format(query, "p.author, p.tags.all()"))})

    (shown,) = audit(ALL)
    assert "`author`" in shown.message and "`tags`" in shown.message
    assert '.select_related("author").prefetch_related("tags")' in shown.fix
    (left,) = audit('Post.objects.select_related("author")')
    assert "author" not in left.message
