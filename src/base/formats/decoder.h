#pragma once

// The two compressions whose input says how much memory it takes to read them. libarchive would
// take that unseen, so these call liblzma and libzstd, which are loaded on first use.

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/result.h"
#include "base/tasks/budget.h"

namespace shunt {

// It charges its window to the session as that fills. One task uses it at a time.
class Decoder {
 public:
  // Gives the next compressed bytes, which last until its next call, or none at the end.
  using Source = std::function<std::string_view()>;

  static Expected<std::unique_ptr<Decoder>> ForXz();
  static Expected<std::unique_ptr<Decoder>> ForZstd();
  virtual ~Decoder() = default;

  // Some more bytes, or none at the end.
  Expected<std::string_view> Read(const Source& source);

 protected:
  struct Progress {
    std::size_t written = 0;
    bool may_end = false;  // The input so far is whole.
  };

  // Takes what it can off `in`, which is empty only at the end of the input.
  virtual Expected<Progress> Step(std::string_view& in, bool is_last, std::string& out) = 0;
  virtual std::size_t allocated() const = 0;

 private:
  std::string_view in_;
  std::string out_;
  std::size_t decoded_ = 0;
  bool has_all_input_ = false;
  bool may_end_ = false;
  MemoryCharge charge_;
};

}  // namespace shunt
