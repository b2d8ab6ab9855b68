# With no runtime, no real program can answer in place of a tool.
mode: exec
runtimes: []
