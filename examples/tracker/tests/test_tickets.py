from tracker.models import Ticket


def test_a_ticket_may_have_no_due_date():
    assert Ticket(title="Printer").to_json()["due_date"] is None
