from shop.api import app


def test_orders_need_auth():
    assert app.test_client().get("/api/orders").status_code == 401
