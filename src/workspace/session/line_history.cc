#include "workspace/session/line_history.h"

namespace shunt::workspace {
namespace {

// Past either, the older half goes.
constexpr std::size_t kMostLines = 2000;
constexpr std::size_t kMostBytes = 1 << 20;

}  // namespace

void LineHistory::Add(std::string_view line) {
  if (line.ends_with('\n')) line.remove_suffix(1);
  if (line.size() > kMostBytes / 2) return;
  const std::lock_guard lock(mutex_);
  lines_.Insert(end_++, std::string(line));
  bytes_ += line.size();
  Trim();
}

void LineHistory::Trim() {
  if (end_ - first_ <= kMostLines && bytes_ <= kMostBytes) return;
  for (; end_ - first_ > kMostLines / 2 || bytes_ > kMostBytes / 2; ++first_) {
    bytes_ -= lines_.Find(first_)->size();
    lines_.Erase(first_);
  }
}

std::vector<std::string> LineHistory::Lines() {
  std::vector<std::string> lines;
  Image().ForEach(
      [&](std::uint64_t /*number*/, const std::string& line) { lines.push_back(line); });
  return lines;
}

HistoryImage LineHistory::Image() const {
  const std::lock_guard lock(mutex_);
  return lines_;
}

void LineHistory::Replace(std::vector<std::string> lines) {
  HistoryImage image;
  for (std::size_t i = 0; i < lines.size(); ++i) image.Insert(i, std::move(lines[i]));
  Reset(image);
}

void LineHistory::Reset(const HistoryImage& image) {
  const std::lock_guard lock(mutex_);
  lines_ = {};
  first_ = end_ = bytes_ = 0;
  image.ForEach([this](std::uint64_t number, const std::string& line) {
    if (lines_.empty()) first_ = end_ = number;
    lines_.Insert(end_++, line);
    bytes_ += line.size();
  });
  Trim();
}

std::string LineHistory::HistoryText() const {
  std::string text;
  Image().ForEach([&](std::uint64_t /*number*/, const std::string& line) {
    text.append(line).push_back('\n');
  });
  return text;
}

}  // namespace shunt::workspace
