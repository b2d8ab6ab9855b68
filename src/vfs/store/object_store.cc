#include "vfs/store/object_store.h"

#include <fmt/core.h>

#include "base/tasks/task.h"
#include "vfs/resolve.h"

namespace shunt::store {
namespace {

class HeldSource final : public Source {
 public:
  explicit HeldSource(Chunk content) : content_(std::move(content)), charge_(size()) {}

  std::uint64_t size() const override { return content_.bytes.size(); }
  Expected<Chunk> ReadAt(std::uint64_t offset) override {
    return Chunk{content_.bytes.substr(offset), content_.owner};
  }

 private:
  const Chunk content_;
  const MemoryCharge charge_;
};

}  // namespace

std::unique_ptr<Source> MakeSource(Chunk content) {
  return std::make_unique<HeldSource>(std::move(content));
}

bool IsFileName(std::string_view name) {
  return !name.empty() && name != "." && name != ".." && name.size() <= kLongestName &&
         !name.contains('/') && !name.contains('\0');
}

std::unexpected<Error> FailOnRace() {
  return Fail(ESTALE, "Someone else has changed the file meanwhile");
}

Expected<void> CheckCondition(ObjectStore& store, const Target& target) {
  if (target.replaces == "") return {};
  const auto now = SHUNT_TRY(store.Stat(target.path, ObjectStore::Age::kFresh));
  if ((now ? std::optional(now->version) : std::nullopt) != target.replaces) return FailOnRace();
  return {};
}

void BlankOut(std::string& text, std::string_view secret) {
  if (secret.empty()) return;
  constexpr std::string_view kStandIn = "***";
  for (std::size_t at = 0; (at = text.find(secret, at)) != std::string::npos;
       at += kStandIn.size()) {
    text.replace(at, secret.size(), kStandIn);
  }
}

void Notify(std::string_view message) {
  if (const Task* const task = Task::Current()) {
    task->budget().quota()->AddNotice(fmt::format("shunt: {}\n", message));
  }
}

}  // namespace shunt::store
