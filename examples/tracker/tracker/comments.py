from tracker.app import db
from tracker.models import Comment
from tracker.tasks import notify_owner


def add_comment(ticket_id, text):
    if not text.strip():
        raise ValueError("A comment cannot be empty")
    comment = Comment(ticket_id=ticket_id, text=text)
    db.session.add(comment)
    db.session.commit()
    notify_owner.delay(comment.id)
    return comment
