from tracker.app import db


class Ticket(db.Model):
    id = db.Column(db.Integer, primary_key=True)
    title = db.Column(db.String(200))
    due_date = db.Column(db.Date)
    owner_email = db.Column(db.String(200))

    def to_json(self):
        return {"id": self.id, "title": self.title, "due_date": self.due_date}


class Comment(db.Model):
    id = db.Column(db.Integer, primary_key=True)
    ticket_id = db.Column(db.ForeignKey("ticket.id"))
    ticket = db.relationship(Ticket)
    text = db.Column(db.Text)
