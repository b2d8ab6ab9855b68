#include "server/mcp/channel.h"

#include <mutex>
#include <string>
#include <utility>

namespace shunt::server::mcp {
namespace {

class BatchChannel final : public Channel {
 public:
  explicit BatchChannel(ChannelPtr outer) : outer_(std::move(outer)) {}
  ~BatchChannel() override {
    if (!responses_.empty()) outer_->Respond(responses_ + ']');
  }

  void Respond(std::string_view response) override {
    const std::lock_guard lock(mutex_);
    responses_ += responses_.empty() ? '[' : ',';
    responses_ += response;
  }
  void Send(std::string_view message) override { outer_->Send(message); }
  std::string_view client() const override { return outer_->client(); }
  bool is_gone() const override { return outer_->is_gone(); }

 private:
  const ChannelPtr outer_;
  std::mutex mutex_;
  std::string responses_;
};

}  // namespace

ChannelPtr MakeBatchChannel(ChannelPtr outer) {
  return std::make_shared<BatchChannel>(std::move(outer));
}

}  // namespace shunt::server::mcp
