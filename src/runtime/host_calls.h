#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/formats/fields.h"
#include "toolkit/context.h"

namespace shunt::runtime {

// Serves what a program in a worker asks for: files, streams and time. The worker is not trusted.
class HostCalls {
 public:
  // Without `ctx`, stdin is empty and what is printed is dropped.
  HostCalls(const Files& files, Context* ctx) : files_(files), ctx_(ctx) {}

  // The reply is "" and a result, or an errno's name, its text and its number.
  std::string Answer(std::string_view call, FieldReader arguments);
  void Print(bool to_stderr, std::string_view bytes);
  // Commits the files that the program left open. Throws StreamError.
  void CloseAll();

 private:
  using Reply = Expected<std::string>;

  Reply Dispatch(std::string_view call, FieldReader& arguments);
  Reply OnPath(std::string_view call, std::string_view path, FieldReader& arguments);
  Reply OnDescriptor(std::string_view call, int fd, FieldReader& arguments);
  Reply Open(std::string_view path, FieldReader& arguments);
  Stream* Find(int fd);

  const Files& files_;
  Context* const ctx_;
  std::map<int, StreamPtr> open_;
};

}  // namespace shunt::runtime
