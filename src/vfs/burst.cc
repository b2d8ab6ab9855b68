#include "vfs/burst.h"

namespace shunt {

Backend& Burst::Serve(const BackendPtr& backend) {
  constexpr std::size_t kFew = 8;
  if (std::this_thread::get_id() != owner_ || has_ended_ || ++operations_ <= kFew) return *backend;
  for (const auto& [original, stand_in] : stand_ins_) {
    if (original == backend) return stand_in != nullptr ? *stand_in : *backend;
  }
  stand_ins_.emplace_back(backend, backend->ForBurst());
  return *backend;
}

void Burst::End() {
  if (std::this_thread::get_id() == owner_) has_ended_ = true;
}

}  // namespace shunt
