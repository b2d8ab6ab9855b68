# Try it: build/shunt -f examples/workspace.yaml
mode: exec
mounts:
  /data: {vfs: disk, mode: read, config: {root: ./data}}
  /jobs: {vfs: ram}
  /prod: {vfs: ram}
runtimes:
  - monty
  - quickjs
  - sandbox  # The host's own programs, for the names that the workspace does not know.
  # Docker is not contacted until a line is routed here.
  - name: docker
    captures: [python3]
    config: {container: my-box}
  - workspace
route_policy: ./policy.py
