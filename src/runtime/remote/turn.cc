#include "runtime/remote/turn.h"

#include "base/processes/unreachable.h"

namespace shunt::runtime::remote {
namespace {

void FailOnRefusal(const Message& message) {
  const Fields fields = Unpack(message.payload, 2);
  if (message.kind == Kind::kFailure) FailToSync(fields[0], FarError(fields[1]));
  if (message.kind == Kind::kNoProgram) FailToSync("the folders", FarError(fields[0]));
}

}  // namespace

Error FarError(const std::string& field) {
  return {.code = static_cast<std::uint8_t>(ToNumber(field))};
}

void Turn::Begin() {
  if (has_begun_) throw Unreachable{"cannot sync: another command was stopped while it synced"};
  has_begun_ = true;
  channel_.emplace(link_);
  channel_->Send(Kind::kSync, Pack(folders_));
  for (Message message; (message = channel_->Receive()).kind != Kind::kDone;) {
    FailOnRefusal(message);
    const Fields fields = Unpack(message.payload, 2);
    RequireSynced(fields[0]);
    sent_.Set(fields[0], fields[1]);
  }
}

void Turn::Send(const Files& files) {
  Exchange exchange(*this);
  if (!channel_) Begin();
  Manifest stock = TakeStock(files, folders_);
  for (auto old = sent_.versions().rbegin(); old != sent_.versions().rend(); ++old) {
    if (stock.Find(old->first) == nullptr) channel_->Send(Kind::kRemove, Pack({old->first}));
  }
  for (const auto& [path, version] : stock.versions()) {
    if (const std::string* old = sent_.Find(path); old != nullptr && *old == version) continue;
    // What changes between the two readings gets no name, and so is sent again next time.
    const bool is_same = Put(files, path) == version;
    channel_->Send(Kind::kVersion, Pack({path, is_same ? version : ""}));
  }
  // Those have changed on both sides, which the write-back is to find.
  for (const std::string& path : Settle()) {
    stock.Erase(path);
    if (const std::string* old = sent_.Find(path)) stock.Set(path, *old);
  }
  sent_ = std::move(stock);
  exchange.Complete();
}

std::string Turn::Put(const Files& files, const std::string& path) {
  const Expected<Entry> entry = Describe(files, path);
  if (!entry && entry.error().code == ENOENT) return {};
  if (!entry) FailToSync(path, entry.error());
  if (entry->type != Entry::Type::kFile) {
    channel_->Send(Kind::kPut, entry->Payload());
    return VersionOf(*entry, {});
  }
  const Expected<StreamPtr> file = files.Open(path);
  if (!file) FailToSync(path, file.error());
  channel_->Send(Kind::kPut, entry->Payload());
  const Expected<std::string> version = ReadVersion(
      *entry, **file, [this](std::string_view bytes) { channel_->Send(Kind::kContent, bytes); });
  if (!version) FailToSync(path, version.error());
  channel_->Send(Kind::kContent);
  return *version;
}

std::vector<std::string> Turn::Settle() {
  channel_->Send(Kind::kSettle);
  std::vector<std::string> kept;
  MemoryCharge memory;
  for (Message message; (message = channel_->Receive()).kind != Kind::kDone;) {
    FailOnRefusal(message);
    memory.Add(sizeof(std::string) + message.payload.size());
    kept.push_back(Unpack(message.payload, 1)[0]);
  }
  return kept;
}

}  // namespace shunt::runtime::remote
