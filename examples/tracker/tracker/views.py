from flask import render_template, request
from flask_login import login_required

from tracker.app import app, db
from tracker.comments import add_comment
from tracker.models import Ticket
from tracker.search import find_tickets


@app.get("/health")
def health():
    return "ok"


@app.get("/api/search")
def search():
    return [ticket.to_json() for ticket in find_tickets(request.args["q"])]


@app.get("/tickets/<int:ticket_id>")
@login_required
def show_ticket(ticket_id):
    return render_template("ticket.html", ticket=db.get_or_404(Ticket, ticket_id))


@app.post("/api/tickets")
@login_required
def create_ticket():
    ticket = Ticket(title=request.json["title"], due_date=request.json.get("due_date"))
    db.session.add(ticket)
    db.session.commit()
    return ticket.to_json()


@app.post("/api/tickets/<int:ticket_id>/comments")
@login_required
def post_comment(ticket_id):
    return {"id": add_comment(ticket_id, request.json["text"]).id}
