#include <shunt/workspace.h>

#include <iostream>

int main() {
  const auto workspace = shunt::Workspace::Create({.mode = shunt::Mode::kExec});
  if (!workspace) {
    std::cerr << workspace.error().message << '\n';
    return 1;
  }
  workspace->Run("seq 4 > /tmp/numbers");
  const shunt::LineResult result =
      workspace->Run(R"sh(python3 -c 'print(len(open("/tmp/numbers").read()))')sh");
  std::cout << result.out;
  std::cerr << result.err;
  return result.exit_code;
}
