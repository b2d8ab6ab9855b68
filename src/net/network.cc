#include "net/network.h"

namespace shunt::net {
namespace {

class ClosedGate final : public Gate {
 public:
  bool is_open() const override { return false; }
  bool LeavesSession(const Endpoint& to) const override { return !to.host.IsLoopback(); }
  bool MayUseSecret(std::string_view) const override { return false; }
  std::vector<std::string> KnownNames() const override { return {}; }
  Expected<void> AdmitName(const Attempt&) override { return Closed(); }
  Expected<Permit> AdmitConnection(const Attempt&) override { return Closed(); }
  Expected<void> AdmitMention(const Attempt&) override { return Closed(); }
  Expected<void> AdmitRequest(const Attempt&, const RequestLine&) override { return Closed(); }
  Expected<std::vector<IpAddress>> AdmitAddresses(const Attempt&,
                                                  std::span<const IpAddress>) override {
    return Closed();
  }
  bool JudgesAddressesOf(const Endpoint&) const override { return true; }
  Error Refuse(const Attempt&, std::string reason) override {
    return {std::move(reason), kRefused};
  }
  void NoteConnected(const Attempt&, const IpAddress&) override {}

 private:
  static std::unexpected<Error> Closed() { return Fail(kRefused, "this program has no network"); }
};

}  // namespace

Network Network::Closed(LocalNetwork& local) {
  static ClosedGate gate;
  static const Uplink kNone;
  return {gate, kNone, local};
}

}  // namespace shunt::net
