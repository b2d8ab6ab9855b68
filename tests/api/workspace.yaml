env: {FROM: file}
profiles:
  careful: {commands: {deny: [rm]}}
