#include <algorithm>
#include <map>
#include <set>

#include "base/tasks/task.h"
#include "base/text/text.h"
#include "toolkit/numbers.h"
#include "toolkit/quote.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

using Text = std::string_view;

struct Args {
  std::vector<std::string> words;
};

// The operands that take a list, and what each may hold.
constexpr std::array<std::pair<Text, Text>, 4> kChoices{{
    {"conv", "notrunc,nocreat,excl,sync,fsync,fdatasync,ucase,lcase,swab,sparse"},
    {"iflag", "fullblock,count_bytes,skip_bytes,direct,nocache,noatime,noctty"},
    {"oflag", "append,seek_bytes,direct,nocache,noatime,noctty,sync,dsync"},
    {"status", "none,noxfer,progress"},
}};

class Operands {
 public:
  explicit Operands(std::span<const std::string> words) {
    for (const Text word : words) {
      const Text name = word.substr(0, word.find('='));
      const Text value = word.substr(word.find('=') + 1);
      const auto* const choices = std::ranges::find(kChoices, name, &std::pair<Text, Text>::first);
      if (choices == kChoices.end()) {
        if (name == word ||
            std::ranges::count(Split("if of bs ibs obs count skip iseek seek oseek", ' '), name) ==
                0)
          unknown = word;
        values_[name == "iseek" || name == "oseek" ? (name == "iseek" ? "skip" : "seek") : name] =
            value;
        continue;
      }
      for (const Text choice : Split(value, ',')) {
        if (std::ranges::count(Split(choices->second, ','), choice) == 0) unknown = word;
        chosen_.emplace(name, choice);
      }
    }
  }

  bool Has(Text name, Text choice) const { return chosen_.contains({name, choice}); }

  std::optional<Text> Find(Text name) const {
    const auto found = values_.find(name);
    return found != values_.end() ? std::optional(found->second) : std::nullopt;
  }

  // Factors may stand between x's.
  std::uint64_t Number(Text name, std::uint64_t otherwise, std::uint64_t unit = 1) const {
    if (!Find(name)) return otherwise;
    std::uint64_t product = unit;
    for (Text factor : Split(*Find(name), 'x')) {
      if (factor.empty()) Die("invalid number: {}", QuoteValue(*Find(name)));
      if (factor.size() > 1 && factor.ends_with('B') && IsDigit(factor[factor.size() - 2]))
        factor.remove_suffix(1);
      if (__builtin_mul_overflow(product, ParseCountOrDie(factor, "invalid number", "bcEGkKMPTwYZ"),
                                 &product) ||
          product > INT64_MAX)
        Die("invalid number: {}: Value too large for defined data type", QuoteValue(*Find(name)));
    }
    return product;
  }

  bool CountsBytes(Text name, Text list, Text flag) const {
    return Has(list, flag) || Find(name).value_or("").ends_with('B');
  }

  std::optional<std::string> unknown;

 private:
  std::map<Text, Text> values_;
  std::set<std::pair<Text, Text>> chosen_;
};

struct Records {
  std::uint64_t whole = 0;
  std::uint64_t partial = 0;
};

// Such as "1.0 MB" or "977 KiB".
std::string Scaled(double bytes, double base) {
  Text letters = base == 1000 ? " kMGTPE" : " KMGTPE";
  for (; bytes >= base && letters.size() > 1; letters.remove_prefix(1)) bytes /= base;
  const std::string unit =
      letters.front() == ' ' ? "" : std::string(1, letters.front()) + (base == 1000 ? "" : "i");
  return fmt::format("{:.{}f} {}B", bytes, bytes < 9.95 ? 1 : 0, unit);
}

class Duplicator {
 public:
  Duplicator(Context& ctx, const Operands& operands)
      : ctx_(ctx),
        given_(operands),
        in_size_(given_.Number("bs", given_.Number("ibs", 512))),
        out_size_(given_.Number("bs", given_.Number("obs", 512))) {
    if (in_size_ == 0 || out_size_ == 0) Die("invalid number: {}", QuoteValue("0"));
    if (given_.Has("conv", "ucase") && given_.Has("conv", "lcase"))
      Die("cannot combine lcase and ucase");
  }

  void Run() {
    const std::uint64_t skip =
        given_.Number("skip", 0, given_.CountsBytes("skip", "iflag", "skip_bytes") ? 1 : in_size_);
    const std::uint64_t seek =
        given_.Number("seek", 0, given_.CountsBytes("seek", "oflag", "seek_bytes") ? 1 : out_size_);
    Reader in(Open("if", 0, kOpenRead));
    const bool truncates = !given_.Has("conv", "notrunc");
    Output out(Open("of", 1,
                    {.write = true,
                     .create = !given_.Has("conv", "nocreat"),
                     .truncate = truncates && seek == 0,
                     .append = given_.Has("oflag", "append"),
                     .exclusive = given_.Has("conv", "excl")}));
    if (seek > 0 && truncates && given_.Find("of") && out.stream().Info().is_regular())
      Require(out.stream().Resize(seek), "failed to truncate");
    if (seek > 0)
      Require(out.stream().Seek(static_cast<std::int64_t>(seek), Stream::Whence::kCurrent),
              "cannot seek");
    Skip(in, skip);
    Copy(in, out);
    out.Flush();
    if (given_.Find("of")) Require(out.stream().Commit(), "error writing");
    if (given_.Has("conv", "fsync") || given_.Has("conv", "fdatasync") ||
        given_.Has("oflag", "sync") || given_.Has("oflag", "dsync"))
      Require(out.stream().Sync(), "fsync failed for");
    if (!given_.Has("status", "none")) Report();
  }

 private:
  StreamPtr Open(Text name, int standard, OpenMode mode) const {
    const std::optional<Text> path = given_.Find(name);
    Expected<StreamPtr> stream =
        path ? ctx_.files.Open(*path, mode) : ctx_.process.fds.Get(standard);
    if (stream && *stream == nullptr) stream = Fail(EBADF);
    if (!stream)
      Die("failed to open {}: {}", QuoteName(path.value_or("-")), stream.error().Message());
    return *stream;
  }

  template <typename T>
  void Require(const Expected<T>& done, Text what) const {
    if (!done)
      Die("{} {}: {}", what, QuoteName(given_.Find("of").value_or("standard output")),
          done.error().Message());
  }

  static void Skip(Reader& in, std::uint64_t bytes) {
    if (bytes == 0 || in.stream().Seek(static_cast<std::int64_t>(bytes), Stream::Whence::kCurrent))
      return;
    for (std::size_t step = 0; bytes > 0 && (step = std::min(in.Peek().size(), bytes)) > 0;
         bytes -= step)
      in.Consume(step);
  }

  void Copy(Reader& in, Output& out) {
    const bool counts_bytes = given_.CountsBytes("count", "iflag", "count_bytes");
    // A pipe gives what it has, even less than a block.
    const bool is_live =
        in.stream().Info().type == FileType::kPipe && !given_.Has("iflag", "fullblock");
    const bool converts = std::ranges::any_of(Split("sync ucase lcase swab", ' '),
                                              [&](Text name) { return given_.Has("conv", name); });
    for (std::uint64_t left = given_.Number("count", UINT64_MAX); left > 0;) {
      CheckBudget();
      const std::uint64_t wanted = counts_bytes ? std::min(left, in_size_) : in_size_;
      Text block = in.NextBytes(is_live ? std::min(wanted, in.Peek().size()) : wanted);
      if (block.empty()) break;
      left -= counts_bytes ? block.size() : 1;
      ++(block.size() == in_size_ ? read_.whole : read_.partial);
      if (converts) block = Convert(block);
      out.Write(block);
      if (is_live) out.Flush();
      bytes_ += block.size();
      ++(block.size() == out_size_ ? written_.whole : written_.partial);
    }
    if (!given_.Find("bs")) written_ = {bytes_ / out_size_, bytes_ % out_size_ != 0 ? 1U : 0U};
  }

  Text Convert(Text block) {
    charge_.Set(in_size_);
    converted_ = block;
    if (given_.Has("conv", "sync")) converted_.resize(in_size_);
    const char from = given_.Has("conv", "ucase") ? 'a' : given_.Has("conv", "lcase") ? 'A' : '\0';
    for (char& byte : converted_) {
      if (from != '\0' && byte >= from && byte < from + 26) byte ^= 0x20;
    }
    const std::size_t swapped = given_.Has("conv", "swab") ? converted_.size() : 0;
    for (std::size_t i = 1; i < swapped; i += 2) std::swap(converted_[i - 1], converted_[i]);
    return converted_;
  }

  void Report() const {
    std::string text = fmt::format("{}+{} records in\n{}+{} records out\n", read_.whole,
                                   read_.partial, written_.whole, written_.partial);
    if (given_.Has("status", "noxfer")) return ctx_.WriteError(text);
    const auto bytes = static_cast<double>(bytes_);
    const double seconds = std::chrono::duration<double>(Clock::now() - start_).count();
    text += fmt::format("{} byte{}", bytes_, bytes_ == 1 ? "" : "s");
    if (bytes >= 1000)
      text += fmt::format(" ({}{})", Scaled(bytes, 1000),
                          bytes >= 1024 ? ", " + Scaled(bytes, 1024) : "");
    ctx_.WriteError(
        fmt::format("{} copied, {:g} s, {}/s\n", text, seconds, Scaled(bytes / seconds, 1000)));
  }

  Context& ctx_;
  const Operands& given_;
  const std::uint64_t in_size_;
  const std::uint64_t out_size_;
  const Clock::time_point start_ = Clock::now();
  Records read_;
  Records written_;
  std::uint64_t bytes_ = 0;
  std::string converted_;
  MemoryCharge charge_;
};

int Run(Context& ctx, const Args& args) {
  const Operands operands(args.words);
  if (operands.unknown) DieWithUsage("unrecognized operand {}", QuoteValue(*operands.unknown));
  Duplicator(ctx, operands).Run();
  return 0;
}

void Inspect(const Args& args, Usage& usage) {
  const Operands operands(args.words);
  if (const std::optional<Text> path = operands.Find("if")) usage.reads.emplace_back(*path);
  if (const std::optional<Text> path = operands.Find("of")) usage.writes.emplace_back(*path);
}

}  // namespace

Command Dd() {
  return Spec<Args>("dd", "[NAME=VALUE]...", "Copy blocks of a file.")
      .Operands(&Args::words, Role::kText)
      .Inspect(Inspect)
      .Lacks([](std::span<const std::string> words) {
        return words.empty() || words.front().starts_with('-') ? std::nullopt
                                                               : Operands(words).unknown;
      })
      .Details(
          "The names are if, of, bs, ibs, obs, count, skip, seek, status, conv (notrunc, nocreat, "
          "excl, sync, fsync, fdatasync, "
          "ucase, lcase, swab, sparse), iflag (fullblock, count_bytes, skip_bytes) and oflag "
          "(append, seek_bytes, sync, dsync). "
          "Hints about caches are taken and have no effect.")
      .Runs(Run);
}

}  // namespace shunt::commands
