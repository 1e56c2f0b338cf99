from flask import Flask, request

from shop.auth import auth_required
from shop.db import connect

app = Flask(__name__)


@app.get("/api/products")
def search_products():
    name = request.args["name"]
    return connect().execute(f"SELECT * FROM products WHERE name LIKE '%{name}%'").fetchall()


@app.get("/api/customers")
@auth_required
def search_customers():
    query = "SELECT * FROM customers WHERE city = '" + request.args["city"] + "'"
    return connect().execute(query).fetchall()


@app.get("/api/invoices/<number>")
@auth_required
def show_invoice(number):
    return connect().execute(f"SELECT * FROM invoices WHERE number = '{number}'").fetchall()


@app.get("/api/orders")
@auth_required
def list_orders():
    db = connect()
    orders = []
    for (order_id,) in db.execute("SELECT id FROM orders").fetchall():
        orders.append(db.execute(f"SELECT * FROM order_lines WHERE order_id = {order_id}").fetchall())
    return orders
