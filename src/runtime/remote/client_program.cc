#include "runtime/remote/client_program.h"

#include <array>

#include "base/processes/unreachable.h"

namespace shunt::runtime::remote {
namespace {

class ClientProgram final : public Transport {
 public:
  ClientProgram(std::unique_ptr<Child> child, std::string subject)
      : subject_(std::move(subject)), child_(std::move(child)) {}

  int fd() const override { return child_->socket(); }

  std::optional<std::string_view> Receive() override {
    const std::size_t count = child_->Read(buffer_);
    if (count == 0) return std::nullopt;
    return std::string_view(buffer_.data(), count);
  }

  std::string ExplainEnd() override {
    const std::string complaint = ComplaintOf(child_->Finish());
    return complaint.empty() ? subject_ + " has ended"
                             : fmt::format("{} failed: {}", subject_, complaint);
  }

 private:
  const std::string subject_;
  const std::unique_ptr<Child> child_;
  std::array<char, 128 << 10> buffer_;
};

}  // namespace

std::unique_ptr<Transport> StartClient(const std::vector<std::string>& words, std::string subject) {
  Expected<std::unique_ptr<Child>> child = Child::Start(OnHost(words));
  if (!child)
    throw Unreachable{fmt::format("cannot start {}: {}", subject, child.error().Message())};
  return std::make_unique<ClientProgram>(*std::move(child), std::move(subject));
}

}  // namespace shunt::runtime::remote
