#include "commands/files/split/pieces.h"

#include <algorithm>

#include "base/text/text.h"
#include "toolkit/quote.h"

namespace shunt::commands::split {

Piece::Piece(Context& ctx, const PieceOptions& options, std::string name)
    : ctx_(ctx), options_(options), name_(std::move(name)) {
  if (options.filter) {
    if (options.verbose) ctx.out.Print("executing with FILE={}\n", QuoteIfNeeded(name_));
    return;
  }
  if (options.verbose) ctx.out.Print("creating file {}\n", QuoteName(name_));
  const Expected<StreamPtr> file = ctx.files.Open(name_, kOpenWrite);
  if (!file) Die("{}: {}", QuoteIfNeeded(name_), file.error().Message());
  file_ = *file;
}

void Piece::Write(std::string_view bytes) { (file_ ? *file_ : captured_).Write(bytes); }

void Piece::Close() {
  if (file_) {
    const Expected<void> done = file_->Commit();
    if (!done) Die("{}: {}", QuoteIfNeeded(name_), done.error().Message());
    return;
  }
  Process child = ctx_.Child({"sh", "-c", *options_.filter});
  child.env = child.env.With("FILE", name_);
  child.fds.Set(0, MakeTextSource(captured_.Take()));
  const Expected<int> status = ctx_.Run(child);
  if (!status) Die("failed to run command: {}: {}", *options_.filter, status.error().Message());
  if (*status == 0) return;
  throw CommandError{fmt::format("with FILE={}, exit {} from command: {}", QuoteIfNeeded(name_),
                                 *status, *options_.filter),
                     *status};
}

Namer::Namer(const PieceOptions& options, std::string prefix, std::uint64_t count)
    : options_(options),
      prefix_(std::move(prefix)),
      grows_(options.suffix_length == 0 && !options.first_suffix && count == 0) {
  const std::string first = options.first_suffix.value_or("");
  const auto base = static_cast<int>(options.alphabet.size());
  const std::uint64_t start = ParseInteger<std::uint64_t>(first, base).value_or(0);
  std::size_t needed = 0;
  for (std::uint64_t last = count == 0 ? 0 : count - 1 + (start < count ? start : 0); last != 0;
       last /= base) {
    ++needed;
  }
  const std::size_t length =
      options.suffix_length != 0 ? options.suffix_length : std::max<std::size_t>(needed, 2);
  if (length < needed) Die("the suffix length needs to be at least {}", needed);
  if (length < first.size()) {
    DieWithUsage("numerical suffix start value is too large for the suffix length");
  }
  suffix_ = std::string(length - first.size(), options.alphabet.front()) + first;
}

std::string Namer::Next() {
  if (std::exchange(started_, true)) Advance();
  return prefix_ + suffix_ + options_.ending;
}

void Namer::Advance() {
  const std::string_view alphabet = options_.alphabet;
  const std::size_t place = suffix_.find_last_not_of(alphabet.back());
  if (place == std::string::npos) Die("output file suffixes exhausted");
  suffix_[place] = alphabet[alphabet.find(suffix_[place]) + 1];
  std::fill(suffix_.begin() + static_cast<std::ptrdiff_t>(place) + 1, suffix_.end(),
            alphabet.front());
  // After yz comes zaaa, so the names still sort in order.
  if (grows_ && suffix_.front() == alphabet.back()) {
    prefix_ += alphabet.back();
    suffix_.assign(suffix_.size() + 1, alphabet.front());
  }
}

}  // namespace shunt::commands::split
