"""The conventions that a brief counts."""


def test_pattern_counts_and_gives_an_example(shop, rate_limiting):
    conventions = {each.topic: each for each in shop.analyse("pattern", rate_limiting).conventions}
    guard, access = conventions["authentication"], conventions["data access"]
    assert (guard.choice, guard.support, guard.total, guard.examples[0].place) == (
        "`@auth_required`",
        3,
        3,
        "shop/api.py:16",
    )
    assert (access.choice, access.support, access.total) == ("SQL built from strings", 4, 6)
    assert "bind it" in access.caution


def test_routes_and_redirects_are_no_examples_of_data_access(make_repo):
    lines = "Route::get('/a', 'b')->where('p', '.*');\nredirect('/')->with('s', 1);\n" * 2
    repo = make_repo({"orders.php": f"<?php\n{lines}" + "Order::query()->with('lines');\n" * 2})
    conventions = repo.analyse("pattern", "Why are the order queries slow?").conventions
    assert {(each.topic, each.support) for each in conventions} == {("data access", 2), ("loading related rows", 2)}
