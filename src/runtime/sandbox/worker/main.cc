#include <fcntl.h>

#include <cstdio>
#include <cstdlib>

#include "runtime/sandbox/worker/worker.h"

namespace shunt::runtime::sandbox {

void Require(bool succeeded, std::string_view action, std::string_view advice) {
  if (succeeded) return;
  const char* const cause = strerrordesc_np(errno);
  std::string text = "cannot " + std::string(action) + ": " + cause;
  if (!advice.empty()) text.append(". ").append(advice);
  std::fputs(text.c_str(), stderr);
  _exit(EXIT_FAILURE);
}

void WriteFile(const char* path, std::string_view text) {
  const UniqueFd file(open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0644));
  Require(file && write(file.get(), text.data(), text.size()) == std::ssize(text),
          std::string("write ") + path);
}

}  // namespace shunt::runtime::sandbox

int main(int argc, char** argv) {
  namespace sandbox = shunt::runtime::sandbox;
  const std::span<char*> words(argv, argc);
  const std::string_view stage = argc > 1 ? words[1] : "";
  if (stage == "supervise") return sandbox::Supervise(words.subspan(2));
  if (stage == "enter") return sandbox::Enter();
  std::fputs("This program is a part of shunt, which starts it.\n", stderr);
  return EXIT_FAILURE;
}
