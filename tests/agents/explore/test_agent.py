"""What Explore says is already there."""

SHOP = {
    "shop/models.py": "class Invoice(Model):\n    total = Decimal()\n    extra = JSONField()\n",
    "shop/money.py": "def round_price(price):\n    return price\n",
    "shop/invoices.py": "from shop.models import Invoice\nfrom shop.money import round_price\n\n\ndef invoice_price():\n    return round_price(Invoice.first().total)\n",
    "shop/views.py": "from shop.invoices import invoice_price\n\n\n@app.get('/bill')\ndef bill():\n    return render('bill.html', invoice_price())\n",
}


def test_explore_names_the_stack_the_routes_and_what_is_missing(shop, rate_limiting):
    report = shop.analyse("explore", rate_limiting, "change")
    assert [(each.name, each.version) for each in report.frameworks] == [("Flask", "3.1.0"), ("pytest", "8.3.4")]
    assert [file.path for file in report.files] == ["shop/auth.py", "shop/api.py"]
    assert [each.text for each in report.observations] == [
        'No source file speaks of "rate limiting".',
        "4 routes in scope, registered in 1 file.",
    ]
    assert (report.structure[0].path, report.structure[0].files) == ("shop", 4)


def test_explore_names_the_way_in(make_repo):
    found = make_repo(SHOP).analyse("explore", "Change `invoice_price`", "change").observations
    assert [(each.text, each.evidence[0].place) for each in found] == [
        ("`invoice_price` is reached from `GET /bill`.", "shop/views.py:4"),
    ]


def test_explore_tells_a_thing_that_is_only_mentioned_from_one_that_is_absent(make_repo):
    repo = make_repo(SHOP | {"shop/notes.py": "x = 1\n# No gift cards yet.\n"})
    mentioned, absent = (
        repo.analyse("explore", f"Add {thing}", "change").observations[0] for thing in ("gift cards", "coupons")
    )
    assert ([each.place for each in mentioned.evidence], absent.evidence) == (["shop/notes.py:2"], [])
    assert absent.text == 'No source file speaks of "coupons".'
