import pytest

from hybridflow.codebase.search.traces import FileFinder, Frame, frames_in


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('  File "/srv/shop/cart.py", line 7, in total\n    return sum(x)', ("/srv/shop/cart.py", 7, "total")),
        ('  File "C:\\shop\\cart.py", line 7, in <genexpr>', ("C:\\shop\\cart.py", 7, "")),
        ("shop/cart.py:7: in total", ("shop/cart.py", 7, "total")),
        ("    at async Cart.total (/srv/src/cart.js:7:11)", ("/srv/src/cart.js", 7, "total")),
        ("    at Cart.total [as sum] (C:\\srv\\cart.js:7:11)", ("C:\\srv\\cart.js", 7, "total")),
        ("    at Object.<anonymous> (file:///srv/cart.mjs:7:11)", ("file:///srv/cart.mjs", 7, "")),
        ("    at /srv/src/cart.js:7:11", ("/srv/src/cart.js", 7, "")),
        ("    at Page (/srv/app/(main)/page.tsx:7:11)", ("/srv/app/(main)/page.tsx", 7, "Page")),
        ("total@http://localhost:3000/src/cart.js?t=17:7:11", ("http://localhost:3000/src/cart.js", 7, "total")),
        ("example.org/shop.(*Cart).Total.func1(0xc0)\n\t/src/shop/cart.go:7 +0x8c", ("/src/shop/cart.go", 7, "Total")),
        ("#0 /var/www/app/Cart.php(7): App\\Price->of()", ("/var/www/app/Cart.php", 7, "")),
        ("Uncaught Error: No price in /var/www/app/Cart.php:7", ("/var/www/app/Cart.php", 7, "")),
        ("Warning: No price in /var/www/app/Cart.php on line 7", ("/var/www/app/Cart.php", 7, "")),
        ("\tat org.shop.Cart$Line.total(Cart.java:7)", ("org/shop/Cart.java", 7, "total")),
        ("app/models/cart.rb:7:in `block in total'", ("app/models/cart.rb", 7, "total")),
        ("\tfrom /srv/app/cart.rb:7:in 'Cart#total'", ("/srv/app/cart.rb", 7, "total")),
    ],
)
def test_a_frame_gives_its_file_line_and_function(text, expected):
    assert [frame[:3] for frame in frames_in(text)] == [expected]


def test_a_cause_comes_before_what_it_caused():
    java = "Failed\n\tat a.Api.get(Api.java:1)\nCaused by: Boom\n\tat a.Db.read(Db.java:2)"
    python = 'Traceback (most recent call last):\n  File "db.py", line 2\nDuring handling\nTraceback (\n  File "api.py", line 1'
    for text in (java, python):
        assert [frame.line for frame in sorted(frames_in(text), key=lambda frame: frame.trace)] == [2, 1]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("/venv/lib/python3.12/site-packages/flask/app.py", []),
        ("/venv/lib/python3.12/site-packages/django/db/models/query.py", []),
        ("/venv/lib/python3.12/site-packages/shop/models/query.py", ["src/shop/models/query.py"]),
        ("/home/someone/work/shop/models/query.py", ["src/shop/models/query.py"]),
    ],
)
def test_a_library_s_file_is_not_taken_for_its_namesake(written, expected):
    finder = FileFinder(["app.py", "src/shop/models/query.py"])
    assert finder.of_frame(Frame(written, 1, "", "", (0, 0))) == expected
