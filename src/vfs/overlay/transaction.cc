#include "vfs/overlay/transaction.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <set>

#include "vfs/overlay/host_transaction.h"

namespace shunt {
namespace {

std::unexpected<Error> FailAsChanged() { return Fail(ESTALE, "the host has changed it meanwhile"); }

// For an object store, where each file is replaced whole anyway.
class StoreTransaction final : public Transaction {
 public:
  explicit StoreTransaction(Overlay& overlay) : overlay_(overlay), store_(overlay.lower()) {}

  Expected<void> Stage(std::span<const OverlayChange> changes,
                       bool /*may_change_owners*/) override {
    changes_ = changes;
    for (const OverlayChange& change : changes) {
      if (change.after && change.after->type == FileType::kSymlink)
        return AtPath(change.path, Fail(EOPNOTSUPP, "this mount has no symbolic links"));
    }
    return {};
  }

  Expected<void> Switch() override {
    // What takes the place of another kind of file has to wait, with all that is in it.
    std::vector<const OverlayChange*> waiting;
    for (const OverlayChange& change : changes_) {
      const bool waits =
          change.changes_kind() || std::ranges::any_of(waiting, [&](const auto* above) {
            return above->changes_kind() && change.path.starts_with(above->path + '/');
          });
      if (change.after && waits) waiting.push_back(&change);
      if (change.after && !waits) SHUNT_TRY(AtPath(change.path, Place(change)));
    }
    for (const OverlayChange& change : std::views::reverse(changes_)) {
      if (!change.after || change.changes_kind()) SHUNT_TRY(AtPath(change.path, Remove(change)));
    }
    for (const OverlayChange* change : waiting) SHUNT_TRY(AtPath(change->path, Place(*change)));
    return {};
  }

 private:
  Expected<void> Remove(const OverlayChange& change) {
    if (moved_.contains(change.path)) return {};
    if (change.before->is_directory()) return store_.RemoveDirectory(change.path);
    if (!VerifyUnchanged(store_, {&change, 1})) return FailAsChanged();
    return store_.RemoveFile(change.path);
  }

  // Moves the file that the workspace has moved there, so that it keeps its metadata.
  Expected<bool> FetchOriginal(const OverlayChange& change) {
    const std::string from = overlay_.MovedFrom(change.path);
    const auto original = std::ranges::lower_bound(changes_, from, {}, &OverlayChange::path);
    if (original == changes_.end() || original->path != from || original->after ||
        !original->before->is_regular() || change.before || moved_.contains(from))
      return false;
    const std::array both{*original, change};
    if (!VerifyUnchanged(store_, both)) return FailAsChanged();
    SHUNT_TRY(store_.Rename(from, change.path));
    moved_.insert(from);
    return true;
  }

  Expected<void> Place(const OverlayChange& change) try {
    const bool replaces = change.before && !change.changes_kind();
    if (change.after->is_directory())
      return replaces ? Expected<void>() : store_.MakeDirectory(change.path, change.after->mode);
    // Having opened it makes the write depend on this version.
    if (replaces && StatusOf(SHUNT_TRY(store_.Open({}, change.path, kOpenRead))->Info()) !=
                        StatusOf(*change.before))
      return FailAsChanged();
    const bool exists = replaces || SHUNT_TRY(FetchOriginal(change));
    const StreamPtr out = SHUNT_TRY(store_.Open({}, change.path, exists ? kOpenWrite : kOpenNew));
    const FileData& data = change.after->data;
    for (std::uint64_t offset = 0; offset < data.size();) {
      const Chunk chunk = data.Read(offset);
      out->Write(chunk.bytes);
      offset += chunk.bytes.size();
    }
    return out->Commit();
  } catch (const StreamError& failure) {
    return std::unexpected(failure.error);
  }

  Overlay& overlay_;
  Backend& store_;
  std::set<std::string> moved_;
  std::span<const OverlayChange> changes_;
};

}  // namespace

std::unique_ptr<Transaction> StartTransaction(Overlay& overlay) {
  if (DiskBackend* const folder = overlay.folder())
    return std::make_unique<HostTransaction>(*folder);
  return std::make_unique<StoreTransaction>(overlay);
}

Expected<void> VerifyUnchanged(Backend& lower, std::span<const OverlayChange> changes) {
  for (const OverlayChange& change : changes) {
    CheckBudget();
    const Reached now = SHUNT_TRY(lower.Lookup({}, change.path));
    if ((now.length == change.path.size() ? StatusOf(now.info) : "") !=
        (change.before ? StatusOf(*change.before) : ""))
      return AtPath(change.path, FailAsChanged());
  }
  return {};
}

Expected<void> AtPath(std::string_view path, const Expected<void>& outcome) {
  if (outcome) return {};
  return Fail(outcome.error().code, fmt::format("{}: {}", path, outcome.error().Message()));
}

}  // namespace shunt
