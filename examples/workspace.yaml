# Try it: build/shunt -f examples/workspace.yaml
mode: exec
mounts:
  /data: {vfs: disk, mode: read, config: {root: ./data}}
  /jobs: {vfs: ram}
  /prod: {vfs: ram}
runtimes:
  - sandbox  # CPython, git and the host's other programs.
  - monty  # It evaluates the policy.
  # Docker is not contacted until a line is routed here.
  - name: docker
    captures: [python3]
    config: {container: my-box}
  - workspace
route_policy: ./policy.py
