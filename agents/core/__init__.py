"""What all agents share: their request and results, the evidence check, consensus and the brief."""
