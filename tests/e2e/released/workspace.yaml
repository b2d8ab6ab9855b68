mode: exec
env: {TOKEN: hunter2}
mounts: {/repo: {vfs: overlay, config: {root: repo}}}
profile: p
profiles: {p: {commands: {ask: [seq], deny: [cp]}}}
