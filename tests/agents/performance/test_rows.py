"""Rows that are followed from their query. Each pair is waste, and the nearest code that is none."""

import pytest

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

VIEWS = [
    ('.select_related("author")', LOOP.format(ALL, "p.author"), LOOP.format(ALL, "p.author_id")),
    ('.select_related("author__team")', LOOP.format("Post.objects.select_related('author')", "p.author.team"), LOOP.format("Post.objects.select_related('author__team')", "p.author.team")),
    ('.prefetch_related("tags")', LOOP.format(ALL, "p.tags.all()"), LOOP.format(ALL, "p.tags.add(tag)")),
    ('.prefetch_related("members__post_set")', LOOP.format("Team.objects.all()", "[m.post_set.all() for m in p.members.all()]"), LOOP.format("Team.objects.prefetch_related(Prefetch('members', queryset=Author.objects.prefetch_related('post_set')))", "[m.post_set.all() for m in p.members.all()]")),
    ('Count("post", distinct=True)', LOOP.format("Author.objects.all()", "p.post_set.count()"), LOOP.format("Author.objects.prefetch_related('post_set')", "p.post_set.count()")),
    ("`body`", LOOP.format("Post.objects.only('title')", "p.body"), LOOP.format("Post.objects.only('title')", "p.title, p.id")),
    ("author", LOOP.format("Post.objects.shown()", "p.byline"), LOOP.format("Post.objects.full()", "p.byline")),
    ("author", LOOP.format(ALL, "p.credit(long=True)"), LOOP.format(ALL, "p.credit()")),
    ("author", LOOP.format(ALL, "str(p)"), LOOP.format("Post.joined.all()", "str(p)")),
    ("author", LOOP.format(ALL, "p.byline"), LOOP.format(ALL, "p.signed()")),
    ("author", LOOP.format(f"{ALL}[:50]", "p.author"), LOOP.format(f"{ALL}[:3]", "p.author")),
    ("author", LOOP.format("Paginator(Post.objects.all(), 20).get_page(1)", "p.author"), LOOP.format("Post.objects.values('author')", "p.author")),
    ("author", f"for i, p in enumerate({ALL}):\n    p.author", f"print({ALL}[0].author, Post.objects.get().author)"),
    ("author", f"for p in {ALL}:\n    if p.is_due():\n        p.author", f"for p in {ALL}:\n    if p.is_due():\n        return p.author"),
    ("author", f"kept = [p for p in {ALL} if p.is_due()]\nfor p in kept:\n    p.author", f"for p in {ALL}:\n    last = p\nlast.author"),
    ("author", f"sorted({ALL}, key=lambda p: p.author.name)", f"sorted({ALL}, key=lambda p: p.title)"),
    ("author", f"q = list({ALL})\n" + LOOP.format("q", "p.author"), f"q = list({ALL})\nprefetch_related_objects(q, 'author')\n" + LOOP.format("q", "p.author")),
    ("author", f"q = {ALL}\nif a:\n    q = q.filter()\n" + LOOP.format("q", "p.author"), f"q = {ALL}\nif a:\n    q = q.select_related('author')\n" + LOOP.format("q", "p.author")),
    ("tags", LOOP.format("thing.post_set.all()", "p.tags.all()"), LOOP.format("Author.objects.get().post_set.all()", "p.author")),
    ("author", LOOP.format("Post.objects.select_related('x')", "p.author"), LOOP.format("Post.objects.select_related(*names)", "p.author")),
    ("author", LOOP.format(ALL, "p.author"), LOOP.format(ALL, "notify(p.author)")),
]  # fmt: skip


def view(code):
    return (
        "from blog.models import *\nfrom blog.models import Author, Post, Team\ndef view(request):\n    "
        + code.replace("\n", "\n    ")
    )


@pytest.mark.parametrize(("fix", "waste", "near_miss"), VIEWS)
def test_django_code(found, fix, waste, near_miss):
    (finding,) = found({"blog/models.py": DJANGO, "bad.py": view(waste), "good.py": view(near_miss)})
    assert (finding.rule, finding.path) == ("lazy-relation", "bad.py")
    assert fix in finding.fix


def test_a_new_query_defeats_a_prefetch_and_needs_one_of_its_own_otherwise(found):
    def rules(query, use):
        return [each.rule for each in found({"blog/models.py": DJANGO, "a.py": view(LOOP.format(query, use))})]

    loaded = "Post.objects.prefetch_related('tags')"
    assert rules(loaded, "p.tags.order_by('name')") == rules(loaded, "p.tags.all().filter()") == ["defeated-prefetch"]
    assert rules(loaded, "sorted(p.tags.all())") == rules(loaded, "p.tags.filter().delete()") == []
    assert rules(ALL, "p.tags.order_by('name')") == ["query-in-loop"]


def test_a_shared_query_is_mended_by_the_caller_that_needs_more(found):
    files = {
        "blog/models.py": DJANGO,
        "store.py": f"from blog.models import Post\ndef recent_posts():\n    return {ALL}\n",
    }
    (finding,) = found(files | {"a.py": "from store import recent_posts\n" + LOOP.format("recent_posts()", "p.byline")})
    assert finding.evidence.place == "a.py:2"
    assert [step.place for step in finding.trace] == ["store.py:3", "a.py:2", "a.py:3", "blog/models.py:25"]


PAGES = [
    ("{% for p in posts %}{{ p.author.name|title }}{% endfor %}", "{% for p in posts %}{{ p.title }}{% endfor %}{{ p.author }}"),
    ("{% for p in posts %}{{ p }}{% endfor %}", "{% for p in posts %}{# {{ p }} #}{% comment %}{{ p }}{% endcomment %}{% endfor %}"),
    ("{% for p in posts %}{% for t in p.tags.all %}{% endfor %}{% endfor %}", "{% for p in posts %}{% empty %}{{ p.author }}{% endfor %}"),
    ("{% for p in posts %}{% include 'row.html' with post=p long=True %}{% endfor %}", "{% for p in posts %}{% include 'row.html' with post=p %}{% endfor %}"),
    ("{% for p in posts %}{% with a=p %}{% url 'x' a.author.pk %}{% endwith %}{% endfor %}", "{% cache 9 a %}{% for p in posts %}{{ p.author }}{% endfor %}{% endcache %}"),
    ("{% for p in posts %}{% if a %}{% elif p.byline %}{% endif %}{% endfor %}", "{{ posts.0.author }}{{ posts.first.author }}"),
    ("{% for p in posts %}{{ p|writer }}{% endfor %}", "{% for p in posts %}{{ p.title|writer }}{% endfor %}"),
    ("{% from 'macros.html' import row %}{% for p in posts|list %}{{ row(p) }}{% endfor %}", "{% from 'macros.html' import row %}{{ row(posts[0]) }}"),
    ("{% for p in posts %}{{ p.replies }}{% endfor %}", "{{ posts.first.replies }}"),
]  # fmt: skip


@pytest.mark.parametrize(("waste", "near_miss"), PAGES)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_django_and_jinja_templates(found, waste, near_miss, ending):
    files = {
        "blog/models.py": DJANGO,
        "blog/templatetags/extras.py": "def writer(post):\n    return post.author\n",
        "templates/row.html": "{% if long %}{{ post.author }}{% endif %}",
        "templates/macros.html": "{% macro row(post) -%}{{ post.author }}{%- endmacro %}",
    }
    for name, page in {"bad": waste, "good": near_miss}.items():
        files[f"{name}.py"] = view(f"return render(request, '{name}.html', {{'posts': {ALL}}})")
        files[f"templates/{name}.html"] = f"<h1>{ending}{{% block a{ending}%}}{ending}{page}"
    (finding,) = found(files)
    assert {"bad.py:4", "templates/bad.html:4"} <= {step.place for step in finding.trace}


SERIALISERS = [
    ("author = AuthorSerializer()", "author = serializers.PrimaryKeyRelatedField()"),
    ("name = serializers.CharField(source='author.name')", "name = serializers.CharField(source='author.name', write_only=True)"),
    ("name = serializers.SerializerMethodField()\n    def get_name(self, post): return post.author", "def get_name(self, post): return post.author"),
    ("class Meta:\n        fields = ['tags']", "class Meta:\n        fields = ['author']"),
    ("author = OwnField()", "author = OwnKey()"),
]  # fmt: skip


@pytest.mark.parametrize(("waste", "near_miss"), SERIALISERS)
@pytest.mark.parametrize("use", ["def view(request):\n    return Own({}, many=True).data", "class V(ListAPIView):\n    queryset = {}\n    serializer_class = Own"])  # fmt: skip
def test_rest_framework(found, waste, near_miss, use):
    head = "from blog.models import Post\nclass AuthorSerializer(ModelSerializer): pass\nclass OwnKey(serializers.PrimaryKeyRelatedField): pass\n"
    bad, good = (f"{head}class Own(ModelSerializer):\n    {each}\n{use.format(ALL)}\n" for each in (waste, near_miss))
    (finding,) = found({"blog/models.py": DJANGO, "bad.py": bad, "good.py": good})
    assert finding.path == "bad.py" and "serialiser" in finding.message


@pytest.mark.parametrize(("query", "count"), [("", 1), ("\n    def get_queryset(self):\n        return super().get_queryset().full()", 0)])  # fmt: skip
def test_a_list_view_renders_its_models_template(found, query, count):
    page = "{% for p in object_list %}{{ p.author }}{% endfor %}"
    code = f"from blog.models import Post\nclass Posts(ListView):\n    model = Post{query}\n"
    assert len(found({"blog/models.py": DJANGO, "blog/views.py": code, "templates/blog/post_list.html": page})) == count


ALCHEMY = """\
class User(Base):
    posts: Mapped[list["Post"]] = relationship(back_populates="author")
    team = relationship("Team", lazy="joined", backref="members")
    logins = relationship("Login", lazy="dynamic")
class Post(Base):
    author: Mapped["User"] = relationship(back_populates="posts")
class Team(Base):
    id = Column(Integer)
class AuthorOut(BaseModel):
    name: str
class PostOut(BaseModel):
    author: AuthorOut
class Page(BaseModel):
    data: list[PostOut]
class PostSchema(Schema):
    author = fields.Nested(AuthorSchema)
"""
SESSIONS = [
    ("joinedload(Post.author)", LOOP.format("db.query(Post).all()", "p.author"), LOOP.format("db.query(Post).options(joinedload(Post.author))", "p.author")),
    ("selectinload(User.posts)", LOOP.format("db.scalars(select(User))", "p.posts"), LOOP.format("db.scalars(select(User))", "p.team")),
    ("joinedload(Post.author).selectinload(User.posts)", LOOP.format("Post.query.all()", "p.author.posts"), LOOP.format("Post.query.options(joinedload(Post.author).selectinload(User.posts))", "p.author.posts")),
    ("selectinload(Team.members)", LOOP.format("db.execute(select(Team)).scalars()", "p.members"), LOOP.format("db.execute(select(Team.id))", "p.members")),
    ("Post.author", LOOP.format("Post.query.filter_by(day=d)", "p.author"), LOOP.format("Post.query.filter_by(author_id=a)", "p.author")),
    ("Post.author", "return Page(data=db.scalars(select(Post)).all())", "return Page(data=db.scalars(select(Post).limit(3)).all())"),
    ("Post.author", "[PostOut.model_validate(p) for p in db.query(Post)]", "PostOut.model_validate(db.get(Post, 1))"),
    ("Post.author", "PostSchema(many=True).dump(Post.query.all())", "PostSchema().dump(Post.query.first())"),
]  # fmt: skip


@pytest.mark.parametrize(("fix", "waste", "near_miss"), SESSIONS)
def test_sqlalchemy_code(found, fix, waste, near_miss):
    head = "from models import Page, Post, PostOut, PostSchema, Team, User\ndef view(db):\n    "
    bad, good = (head + each.replace("\n", "\n    ") for each in (waste, near_miss))
    (finding,) = found({"models.py": ALCHEMY, "bad.py": bad, "good.py": good})
    assert finding.path == "bad.py" and fix in finding.fix


@pytest.mark.parametrize(("schema", "count"), [("PostOut", 1), ("AuthorOut", 0)])
def test_fastapi_serialises_with_the_response_model(found, schema, count):
    route = f"from models import *\nfrom models import Post, {schema}\n@app.get('/', response_model=list[{schema}])\ndef posts(db):\n    return db.query(Post).all()\n"
    assert len(found({"models.py": ALCHEMY, "api.py": route})) == count


ELOQUENT = {
    "app/Book.php": """<?php namespace App;
class Book extends Entity { use HasOwner;
  protected $with = ['shelf'];
  public function shelf() { return $this->belongsTo(Shelf::class); }
  public function pages(): HasMany { return $this->hasMany(Page::class); }
  public function drafts() { return $this->pages()->where('draft', true); }
  public function scopeVisible($query) { return $query->where('visible', true); }
  public function scopeFull($query) { return $query->visible()->with('owner'); }
  public function getCreditAttribute() { return $this->owner->name; }
  public function url() { return $this->owner_slug ?? $this->owner->slug; }
}""",
    "app/Entity.php": "<?php namespace App; abstract class Entity extends Model {}",
    "app/HasOwner.php": "<?php namespace App; trait HasOwner { function owner() { return $this->belongsTo(User::class); } }",
    "app/BookResource.php": "<?php namespace App; class BookResource extends JsonResource { function toArray($r) { return [$this->owner]; } }",
    "resources/views/list.blade.php": "@foreach($books as $i => $book)\n@include('row', ['entity' => $book])\n@endforeach",
    "resources/views/row.blade.php": "{{-- {{ $entity->pages }} --}} a@if.example\n@if($long ?? false) {{ $entity->owner->name }} @endif",
    "resources/views/cards.blade.php": '@forelse($books as $book) <x-card class="a" :the-book="$book" /> @empty @endforelse',
    "resources/views/components/card.blade.php": "@php $n = $theBook->pages->count(); @endphp",
}
EACH = "foreach ({} as $b) {{ echo {}; }}"
CONTROLLERS = [
    ("->with('owner')", EACH.format("Book::visible()->get()", "$b->owner"), EACH.format("Book::full()->get()", "$b->owner")),
    ("->with('owner')", EACH.format("Book::all()", "$b->credit"), EACH.format("Book::all()", "$b->shelf . $b->url()")),
    ("->with('drafts')", EACH.format("Book::latest()->paginate(20)", "$b->drafts"), EACH.format("Book::latest()->take(4)->get()", "$b->drafts")),
    ("->withCount('pages')", EACH.format("Book::all()", "$b->pages()->count()"), EACH.format("Book::all()", "$b->pages()->delete()")),
    ("->with(['owner', 'pages'])", "Book::all()->map(fn ($b) => [$b->owner, $b->pages]);", "Book::with(['owner:id', 'pages' => fn ($q) => $q])->get()->map(fn ($b) => [$b->owner, $b->pages]);"),
    ("owner", "$all = Book::all();" + EACH.format("$all", "$b->owner"), "$all = Book::all(); $all->load('owner');" + EACH.format("$all", "$b->owner")),
    ("owner", "$q = Book::query();" + EACH.format("$q->get()", "$b->owner"), "$q = Book::query(); $q->where('a')->with('owner');" + EACH.format("$q->get()", "$b->owner")),
    ("owner", "$all = Book::all(); $l->fill($all, 'x');" + EACH.format("$all", "$b->owner"), "$all = Book::all(); $l->fill($all, 'owner');" + EACH.format("$all", "$b->owner")),
    ("owner", "Book::query()->chunk(9, function ($all) {" + EACH.format("$all", "$b->owner") + "});", EACH.format("Book::all()", "$b->setRelation('owner', $u) . $b->owner")),
    ("owner", "return BookResource::collection(Book::all());", "return new BookResource(Book::first());"),
    ("owner", "return view('list', ['books' => Book::all(), 'long' => true]);", "return view('list', ['books' => Book::all()]);"),
    ("pages", "$books = Book::all(); return view('cards', compact('books'));", "return view('cards')->with('books', Book::with('pages')->get());"),
]  # fmt: skip


@pytest.mark.parametrize(("fix", "waste", "near_miss"), CONTROLLERS)
def test_eloquent_code_and_blade(found, fix, waste, near_miss):
    bad, good = (f"<?php namespace App;\nclass C {{ function index() {{\n{each}\n}} }}" for each in (waste, near_miss))
    (finding,) = found(ELOQUENT | {"app/Bad.php": bad, "app/Good.php": good})
    assert (finding.rule, finding.path) == ("lazy-relation", "app/Bad.php")
    assert fix in finding.fix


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
