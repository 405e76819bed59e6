"""The assignment problem: give each agent one task, at the least total cost."""
