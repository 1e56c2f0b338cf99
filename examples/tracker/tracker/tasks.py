from tracker.app import db, queue
from tracker.mail import send_email
from tracker.models import Comment


@queue.task
def notify_owner(comment_id):
    comment = db.session.get(Comment, comment_id)
    send_email(comment.ticket.owner_email, f"New comment on {comment.ticket.title}", comment.text)
