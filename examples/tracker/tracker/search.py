from sqlalchemy import text

from tracker.models import Ticket


def find_tickets(words):
    matches = text("id IN (SELECT rowid FROM ticket_words WHERE ticket_words MATCH :words)")
    return Ticket.query.filter(matches).params(words=words).all()
