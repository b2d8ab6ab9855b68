# `ctx` describes the line, and the last expression is the verdict.


def touches(folder, kind):
    paths = [path for command in ctx["commands"] for path in command[kind]]
    return any(path == folder or path.startswith(folder + "/") for path in paths)


def decide():
    if touches("/prod", "writes"):
        return {"deny": "changes under /prod go through review"}
    if touches("/jobs", "paths"):
        return "docker"  # Jobs need the container's packages.
    return None  # No opinion: the first runtime that captures a command serves it.


decide()
