#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include "runtime/sandbox/protocol.h"

// Runs inside the sandbox, in the worker's nursery and in a warm interpreter. Nothing relies on it
// for safety.

namespace shunt::runtime::sandbox {

// Returns only in a child. One waits while another runs, so a command never waits for a fork.
template <typename Fork>
void RaiseChildren(Fork make_child) {
  constexpr int kChildren = 2;
  for (int count = 0;; ++count) {
    if (count == kChildren && TEMP_FAILURE_RETRY(wait(nullptr)) > 0) --count;
    const pid_t child = make_child();
    if (child == 0) return;
    if (child < 0) _exit(EXIT_FAILURE);
  }
}

// A command for a child of the nursery. Making one waits until there is a command.
class Order {
 public:
  Order() {
    setsid();
    const UniqueFd file(static_cast<int>(CallService(Service::kAttach)));
    if (!file) _exit(EXIT_FAILURE);
    text_.resize(lseek(file.get(), 0, SEEK_END));
    if (pread(file.get(), text_.data(), text_.size(), 0) <= 0) _exit(EXIT_FAILURE);
    const std::size_t count = std::strtoul(text_.c_str(), nullptr, 10);
    char* next = Skip(text_.data());
    path_ = next;
    next = Skip(next);
    for (; next < text_.data() + text_.size(); next = Skip(next))
      (words.size() < count ? words : variables).push_back(next);
  }
  Order(const Order&) = delete;
  Order& operator=(const Order&) = delete;

  [[noreturn]] void Execute() {
    words.push_back(nullptr);
    variables.push_back(nullptr);
    execve(path_, words.data(), variables.data());
    CallService(Service::kCannotStart, errno);
    _exit(EXIT_FAILURE);
  }

  std::vector<char*> words;
  std::vector<char*> variables;

 private:
  static char* Skip(char* string) { return string + std::strlen(string) + 1; }

  std::string text_;
  const char* path_ = nullptr;
};

}  // namespace shunt::runtime::sandbox
