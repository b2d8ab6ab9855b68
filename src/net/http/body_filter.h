#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "base/result.h"
#include "net/scrubber.h"

namespace shunt::net {

// An empty piece is the end.
using PieceSink = std::function<Expected<void>(std::string_view piece)>;

// Scrubs a body on its way to a sink. One task uses it at a time.
class BodyFilter {
 public:
  // What the headers say of it. With kUnknown, it may still be a gzip file.
  enum class Packing : std::uint8_t { kUnknown, kGzip, kDeflate };

  // A compressed body keeps its bytes, unless a value is in it. `sink` must outlive the filter.
  static std::unique_ptr<BodyFilter> Make(Packing packing, const Scrubber& scrubber,
                                          const PieceSink& sink);
  virtual ~BodyFilter() = default;

  virtual Expected<void> Add(std::string_view piece) = 0;
};

}  // namespace shunt::net
