#include "runtime/remote/manifest.h"

#include <fmt/core.h>

#include "base/formats/digest.h"
#include "base/processes/unreachable.h"
#include "vfs/walk.h"

namespace shunt::runtime::remote {
namespace {

constexpr std::size_t kBytesPerEntry = 256;

Digest StartDigest() {
  Expected<Digest> digest = Digest::Start("SHA256");
  if (!digest) throw Unreachable{"`files: sync` needs OpenSSL: " + digest.error().Message()};
  return *std::move(digest);
}

std::string FinishVersion(const Entry& entry, Digest& digest) {
  if (entry.type == Entry::Type::kDirectory) return fmt::format("d@{:o}", entry.mode);
  if (entry.type == Entry::Type::kLink) {
    digest.Add(entry.target);
    return fmt::format("l{}@", digest.Finish());
  }
  return fmt::format("f{:o} {}@{}.{}", entry.mode, digest.Finish(), entry.seconds,
                     entry.nanoseconds);
}

// To the far side, such a file does not exist.
bool IsWithheld(const Error& error) {
  return error.code == EACCES || error.code == EPERM || error.code == ENOENT ||
         error.code == ENOTSUP;
}

}  // namespace

const std::string* Manifest::Find(const std::string& path) const {
  const auto found = versions_.find(path);
  return found == versions_.end() ? nullptr : &found->second;
}

void Manifest::Set(const std::string& path, std::string version) {
  Erase(path);
  memory_.Add(kBytesPerEntry + path.size() + version.size());
  versions_.emplace(path, std::move(version));
}

void Manifest::Erase(const std::string& path) {
  const auto node = versions_.extract(path);
  if (node) memory_.Subtract(kBytesPerEntry + path.size() + node.mapped().size());
}

Expected<Entry> Describe(const Files& files, const std::string& path) {
  const FileInfo info = SHUNT_TRY(files.Stat(path, Follow::kNo));
  Entry entry{.path = path,
              .mode = info.mode & 0777,
              .seconds = info.modified.seconds,
              .nanoseconds = info.modified.nanoseconds};
  if (info.is_symlink()) {
    entry.type = Entry::Type::kLink;
    entry.target = SHUNT_TRY(files.ReadLink(path));
  } else if (info.is_directory()) {
    entry.type = Entry::Type::kDirectory;
  } else if (!info.is_regular()) {
    return Fail(ENOTSUP);
  }
  return entry;
}

std::string VersionOf(const Entry& entry, std::string_view content) {
  Digest digest = StartDigest();
  digest.Add(content);
  return FinishVersion(entry, digest);
}

Expected<std::string> ReadVersion(const Files& files, const std::string& path) {
  const Entry entry = SHUNT_TRY(Describe(files, path));
  if (entry.type != Entry::Type::kFile) return VersionOf(entry, {});
  const StreamPtr file = SHUNT_TRY(files.Open(path));
  return ReadVersion(entry, *file, [](std::string_view) {});
}

Expected<std::string> ReadVersion(const Entry& entry, Stream& content,
                                  const std::function<void(std::string_view)>& see) {
  Digest digest = StartDigest();
  try {
    while (true) {
      CheckBudget();
      const Chunk chunk = content.Read(kCreditStep, Stream::kNoDelimiter);
      if (chunk.bytes.empty()) return FinishVersion(entry, digest);
      digest.Add(chunk.bytes);
      see(chunk.bytes);
    }
  } catch (const StreamError& failure) {
    return std::unexpected(failure.error);
  }
}

bool HaveSameContent(std::string_view version, std::string_view other) {
  return version.substr(0, version.find('@')) == other.substr(0, other.find('@'));
}

Manifest TakeStock(const Files& files, std::span<const std::string> folders) {
  Manifest stock;
  for (const std::string& folder : folders) {
    for (Walker walk(files, folder, FollowLinks::kRoot); walk.Next();) {
      const Walker::Event event = walk.event();
      if (event == Walker::Event::kLeave) continue;
      if (event != Walker::Event::kFile && event != Walker::Event::kEnter) {
        if (!IsWithheld(walk.error())) FailToSync(walk.path(), walk.error());
        continue;
      }
      // Asking first keeps a refusal off a line that never named the file.
      if (walk.type() != FileType::kSymlink && !files.Access(walk.path(), Permission::kRead)) {
        if (event == Walker::Event::kEnter) walk.Prune();
        continue;
      }
      if (walk.depth() == 0) {
        if (event == Walker::Event::kFile) FailToSync(folder, {.code = ENOTDIR});
        continue;
      }
      Expected<std::string> version = ReadVersion(files, walk.path());
      if (version) {
        stock.Set(walk.path(), *std::move(version));
      } else if (!IsWithheld(version.error())) {
        FailToSync(walk.path(), version.error());
      } else if (event == Walker::Event::kEnter) {
        walk.Prune();
      }
    }
  }
  return stock;
}

void FailToSync(std::string_view path, const Error& error) {
  throw Unreachable{fmt::format("cannot sync {}: {}", path, error.Message())};
}

}  // namespace shunt::runtime::remote
