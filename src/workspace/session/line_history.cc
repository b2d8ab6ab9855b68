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
  lines_.emplace_back(line);
  bytes_ += line.size();
  Trim();
}

void LineHistory::Trim() {
  if (lines_.size() <= kMostLines && bytes_ <= kMostBytes) return;
  auto kept = lines_.begin();
  for (std::size_t left = lines_.size(); left > kMostLines / 2 || bytes_ > kMostBytes / 2; --left) {
    bytes_ -= (kept++)->size();
  }
  first_ += kept - lines_.begin();
  lines_.erase(lines_.begin(), kept);
}

std::vector<std::string> LineHistory::Lines() {
  const std::lock_guard lock(mutex_);
  return lines_;
}

HistoryImage LineHistory::Image() const {
  const std::lock_guard lock(mutex_);
  return {first_, lines_};
}

void LineHistory::Replace(std::vector<std::string> lines) { Reset({0, std::move(lines)}); }

void LineHistory::Reset(HistoryImage image) {
  const std::lock_guard lock(mutex_);
  first_ = image.first;
  lines_ = std::move(image.lines);
  bytes_ = 0;
  for (const std::string& line : lines_) bytes_ += line.size();
  Trim();
}

std::string LineHistory::HistoryText() const {
  const std::lock_guard lock(mutex_);
  std::string text;
  for (const std::string& line : lines_) text.append(line).push_back('\n');
  return text;
}

}  // namespace shunt::workspace
