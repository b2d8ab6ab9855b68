#pragma once

#include <string>

#include "base/formats/time_zone.h"
#include "commands/web/destination.h"
#include "commands/web/wget/args.h"

namespace shunt::commands::web {

// What wget says as it works.
class WgetLog {
 public:
  WgetLog(Context& ctx, const WgetArgs& args);

  // Each prints at its own verbosity: Full() and Brief() only there, and Either() at both.
  void Full(std::string_view text);
  void Brief(std::string_view text);
  void Either(std::string_view text);
  void Always(std::string_view text);
  std::string Now() const;

  // `total` is negative if it is not known. `had` counts towards it.
  void StartBody(std::int64_t total, std::uint64_t had, std::string_view type,
                 std::string_view path);
  void Progress(std::size_t bytes);
  // Returns the rate, as in "(1.50 MB/s)".
  std::string EndBody();
  void Close();

 private:
  void Dots(std::string_view text);
  std::string Rate(bool is_short) const;
  std::string Percent() const;

  Context& ctx_;
  const WgetArgs& args_;
  const TimeZone zone_;
  std::optional<Destination> file_;
  Deadline start_;
  std::int64_t total_ = -1;
  std::uint64_t had_ = 0;
  std::uint64_t size_ = 0;
  std::uint64_t dots_ = 0;
};

}  // namespace shunt::commands::web
