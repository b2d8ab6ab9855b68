#include "server/incoming.h"

#include <utility>

namespace shunt::server {
namespace {

constexpr std::size_t kMostBytes = std::size_t{16} << 20;
constexpr std::size_t kMostDepth = 64;
constexpr std::size_t kMostValues = 10'000;
constexpr std::size_t kLongestId = 1024;
constexpr std::string_view kIdKey = R"("id":)";

}  // namespace

void Incoming::Append(std::string_view piece) {
  for (const char byte : piece) Scan(byte);
  if (text_.size() + piece.size() > kMostBytes) excess_ = "is longer than 16 MiB";
  if (excess_.empty()) text_ += piece;
}

void Incoming::Scan(char byte) {
  if (in_string_) {
    const bool was_escaped = std::exchange(escaped_, !escaped_ && byte == '\\');
    in_string_ = was_escaped || byte != '"';
  } else if (byte == '{' || byte == '[') {
    if (++depth_ > kMostDepth) excess_ = "is nested more than 64 deep";
    return;
  } else if (byte == ',' || byte == '}' || byte == ']') {
    if (++values_ > kMostValues) excess_ = "holds more than 10,000 values";
    if (depth_ == 1) EndMember();
    if (byte != ',' && depth_ > 0) --depth_;
    return;
  } else if (byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n') {
    return;
  } else {
    in_string_ = byte == '"';
  }
  if (depth_ == 1 && member_.size() < kLongestId) member_ += byte;
}

void Incoming::EndMember() {
  if (member_.starts_with(kIdKey)) id_ = member_.substr(kIdKey.size());
  member_.clear();
}

}  // namespace shunt::server
