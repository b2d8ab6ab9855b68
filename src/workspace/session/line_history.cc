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
  pending_.append(line).push_back('\0');
  ++pending_count_;
  ++end_;
  bytes_ += line.size();
  Trim();
}

void LineHistory::Trim() {
  if (end_ - first_ <= kMostLines && bytes_ <= kMostBytes) return;
  std::string_view pending = pending_;
  for (; end_ - first_ > kMostLines / 2 || bytes_ > kMostBytes / 2; ++first_) {
    if (lines_.empty()) {
      const std::size_t size = pending.find('\0');
      bytes_ -= size;
      pending.remove_prefix(size + 1);
      --pending_count_;
    } else {
      bytes_ -= lines_.Find(first_)->size();
      lines_.Erase(first_);
    }
  }
  pending_.erase(0, pending_.size() - pending.size());
}

void LineHistory::TakeInPending() const {
  for (std::string_view rest = pending_; pending_count_ > 0; --pending_count_) {
    const std::string_view line = rest.substr(0, rest.find('\0'));
    lines_.Insert(end_ - pending_count_, std::string(line));
    rest.remove_prefix(line.size() + 1);
  }
  std::string().swap(pending_);
}

std::vector<std::string> LineHistory::Lines() {
  std::vector<std::string> lines;
  Image().ForEach(
      [&](std::uint64_t /*number*/, const std::string& line) { lines.push_back(line); });
  return lines;
}

HistoryImage LineHistory::Image() const {
  const std::lock_guard lock(mutex_);
  TakeInPending();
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
  pending_.clear();
  first_ = end_ = bytes_ = pending_count_ = 0;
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
