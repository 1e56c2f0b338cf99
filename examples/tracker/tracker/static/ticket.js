async function submitComment(ticketId) {
  const text = document.getElementById("comment").value;
  await fetch(`/api/tickets/${ticketId}/comments`, { method: "POST", body: JSON.stringify({ text }) });
}

function isOverdue(ticket) {
  return new Date(ticket.due_date) < new Date();
}
