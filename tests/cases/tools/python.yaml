mode: exec
runtimes: [monty]
