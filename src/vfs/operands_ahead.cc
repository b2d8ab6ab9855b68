#include "vfs/operands_ahead.h"

#include <algorithm>
#include <utility>

#include "base/tasks/charge.h"

namespace shunt {
namespace {

constexpr std::size_t kOperandsPerJob = 8;
constexpr std::size_t kMostAhead = 5 * kOperandsPerJob;
constexpr std::size_t kLeastShared = 4 * kOperandsPerJob;
constexpr std::size_t kLongestListed = 256;
constexpr std::uint64_t kLargestOpened = 1 << 20;
// A command that takes longer over one file may have waited for another, which has changed the
// rest.
constexpr std::chrono::milliseconds kLongestTurn{2};

}  // namespace

OperandsAhead::OperandsAhead(Operands& operands, std::span<const std::string> paths, Need need)
    : operands_(operands),
      outer_(std::exchange(operands.ahead_, paths.size() < kLeastShared ? nullptr : this)),
      paths_(paths),
      need_(need) {}

OperandsAhead::~OperandsAhead() { operands_.ahead_ = outer_; }

void OperandsAhead::Fetch(Request& request, OpenMode mode) const {
  auto& [found, name, may_open] = request;
  if (found.parent == nullptr) return;
  if (need_ == Need::kEntries) {
    auto entries =
        found.parent->EnterEarly(operands_.files_.caller(), name, kLongestListed, found.listed);
    if (!entries) return found.listed.reset();
    found.entries = *std::move(entries);
    return;
  }
  BackendDirectory& directory = *found.parent->handle();
  found.info = directory.Stat(name);
  if (may_open && found.is_regular() && found.info->size <= kLargestOpened)
    found.stream = directory.OpenToRead(name, mode).value_or(nullptr);
}

// False if the files are of a kind that is reached without a system call.
bool OperandsAhead::Plan() {
  std::vector<Request> batch;
  batch.reserve(kOperandsPerJob);
  bool is_worthwhile = false;
  for (const std::string& path :
       paths_.subspan(planned_, std::min(kOperandsPerJob, paths_.size() - planned_))) {
    Request& request = batch.emplace_back(Found(), Operands::NameOf(path));
    Operands::Parent parent = operands_.HoldParent(path, Operands::Holding::kAny);
    if (parent == nullptr || !parent->handle()->is_worth_sharing()) continue;
    // The changes would hold a lock that each look-up needs.
    if (need_ == Need::kStatusToChange && !parent->handle()->can_set_attributes()) continue;
    is_worthwhile = true;
    request.may_open =
        need_ == Need::kContent && parent->WouldAdmitRead(operands_.files_.caller(), request.name);
    request.found.parent = std::move(parent);
  }
  if (!is_worthwhile) return false;
  planned_ += batch.size();
  if (!queue_) queue_.emplace();
  queue_->Add([this, batch = std::move(batch),
               mode = operands_.ModeFor(/*is_early=*/true)]() mutable -> WorkQueue::Sequel {
    for (Request& request : batch) Fetch(request, mode);
    return [this, batch = std::move(batch)]() mutable {
      for (Request& request : batch) known_.push_back(std::move(request.found));
    };
  });
  return true;
}

std::optional<Operands::Found> OperandsAhead::Take(std::string_view path) {
  for (; next_ < paths_.size() && paths_[next_] == "-" && path != "-"; ++next_) Drop();
  if (next_ == paths_.size() || paths_[next_] != path) return std::nullopt;
  if (planned_ > next_ && Clock::now() > fresh_until_) Drop();
  if (planned_ <= next_ && next_ >= resumes_at_) {
    planned_ = next_;
    if (paths_.size() - next_ < 2 * kOperandsPerJob || !WorkQueue::IsWorthwhile() ||
        !HasSpareDescriptors() || !Plan())
      resumes_at_ = 2 * next_ + kMostAhead;
  }
  if (planned_ <= next_++) return std::nullopt;
  for (bool goes_on = next_ > resumes_at_;
       goes_on && planned_ < paths_.size() && planned_ + kOperandsPerJob <= next_ + kMostAhead;) {
    goes_on = Plan();
    if (!goes_on) resumes_at_ = planned_;
  }
  while (known_.empty()) queue_->FinishOldest();
  Found found = std::move(known_.front());
  known_.pop_front();
  fresh_until_ = After(kLongestTurn);
  // Look-ups in a directory hold up the making of files there.
  if (need_ == Need::kStatusToChange && !found.info) {
    Drop();
    resumes_at_ += next_;
  }
  return found;
}

void OperandsAhead::Drop() {
  queue_.reset();
  known_.clear();
  planned_ = 0;
  // Work that is dropped time and again must not add up to much.
  resumes_at_ = next_ + 2 * kMostAhead;
}

}  // namespace shunt
