import requests


def send_email(address, subject, body):
    message = {"to": address, "subject": subject, "text": body}
    requests.post("https://mail.example/send", json=message, timeout=10).raise_for_status()
