// Every in-process command: its name, and the function that returns its spec.
SHUNT_COMMAND("yes", Yes)
