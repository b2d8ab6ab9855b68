mode: exec
