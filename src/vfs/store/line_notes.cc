#include "vfs/store/line_notes.h"

#include "base/tasks/task.h"

namespace shunt::store {
namespace {

constexpr std::size_t kMostNotes = 100'000;

std::weak_ptr<const Budget> CurrentLine() {
  const Task* const task = Task::Current();
  return task != nullptr ? task->budget().line().weak_from_this() : std::weak_ptr<const Budget>();
}

}  // namespace

LineNotes::Note LineNotes::Find(std::string_view path) {
  const std::lock_guard lock(mutex_);
  const auto line = lines_.find(CurrentLine());
  if (line == lines_.end()) return {};
  const auto found = line->second.find(path);
  return found != line->second.end() ? found->second : Note();
}

void LineNotes::Put(std::string_view path, Note note) {
  const std::weak_ptr<const Budget> line = CurrentLine();
  if (line.expired()) return;
  const std::lock_guard lock(mutex_);
  if (!lines_.contains(line))
    std::erase_if(lines_, [](const auto& other) { return other.first.expired(); });
  Notes& notes = lines_[line];
  if (notes.size() >= kMostNotes) notes.clear();
  notes.insert_or_assign(std::string(path), std::move(note));
}

}  // namespace shunt::store
