"""shunt in the agent frameworks. Each module needs the extra of its name."""
