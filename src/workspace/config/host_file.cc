#include "workspace/config/host_file.h"

#include <cerrno>
#include <cstdio>
#include <memory>

#include "base/result.h"

namespace shunt::workspace::config {
namespace {

constexpr std::size_t kLargestFile = std::size_t{1} << 20;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

}  // namespace

Expected<std::string> ReadHostFile(const std::string& path) {
  const auto fail = [&](const Error& error) {
    return std::unexpected(Error{path + ": " + error.Message(), error.code});
  };
  const std::unique_ptr<std::FILE, CloseFile> file(std::fopen(path.c_str(), "re"));
  if (!file) return fail({.code = errno});
  std::string text;
  char buffer[1 << 12];
  while (const std::size_t count = std::fread(buffer, 1, sizeof buffer, file.get())) {
    text.append(buffer, count);
    if (text.size() > kLargestFile) return fail({"the file is larger than 1 MiB", EFBIG});
  }
  if (std::ferror(file.get()) != 0) return fail({.code = errno});
  return text;
}

std::string WithUnixNewlines(std::string_view text) {
  std::string result;
  char previous = 0;
  for (const char c : text) {
    if (c != '\n' || previous != '\r') result += c == '\r' ? '\n' : c;
    previous = c;
  }
  return result;
}

}  // namespace shunt::workspace::config
