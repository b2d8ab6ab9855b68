mode: exec
runtimes: [quickjs]
