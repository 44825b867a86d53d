"""Contact, curves to run on, and letting go: between their settings and the Mechanism."""
