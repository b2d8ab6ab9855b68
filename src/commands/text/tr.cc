#include <algorithm>
#include <array>
#include <numeric>

#include "base/io/block_pool.h"
#include "base/io/shared_work.h"
#include "base/text/lanes.h"
#include "commands/text/byte_set.h"
#include "toolkit/quote.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

struct Args {
  bool translates() const { return sets.size() == 2 && !deletes; }

  bool complement = false;
  bool deletes = false;
  bool squeezes = false;
  bool truncates = false;
  std::vector<std::string> sets;
};

using Members = std::array<bool, 256>;

Members MembersOf(std::string_view bytes) {
  Members members{};
  for (const unsigned char byte : bytes) members[byte] = true;
  return members;
}

std::string Complement(std::string_view bytes) {
  const Members members = MembersOf(bytes);
  std::string others;
  for (std::size_t byte = 0; byte < members.size(); ++byte) {
    if (!members[byte]) others += static_cast<char>(byte);
  }
  return others;
}

void CheckOperands(const Args& args) {
  const std::size_t least = args.deletes == args.squeezes ? 2 : 1;
  const std::size_t most = args.deletes && !args.squeezes ? 1 : 2;
  if (args.sets.empty()) DieWithUsage("missing operand");
  if (args.sets.size() < least) {
    DieWithUsage("missing operand after {}\nTwo strings must be given when {}.",
                 QuoteValue(args.sets.back()),
                 args.squeezes ? "both deleting and squeezing repeats" : "translating");
  }
  if (args.sets.size() > most) {
    DieWithUsage("extra operand {}{}", QuoteValue(args.sets[most]),
                 args.sets.size() == 2
                     ? "\nOnly one string may be given when deleting without squeezing repeats."
                     : "");
  }
}

// Makes `to` as long as `from`, unless -t cuts `from` short.
void Align(const Args& args, const ByteSet& from, ByteSet& to) {
  if (to.has_equivalence) Die("[=c=] expressions may not appear in string2 when translating");
  if (!std::ranges::all_of(to.classes, &ByteSet::Class::is_case)) {
    Die("when translating, the only character classes that may appear in\nstring2 are 'upper' and "
        "'lower'");
  }
  for (const ByteSet::Class& named : to.classes) {
    const auto faces = [&](const ByteSet::Class& other) {
      return other.is_case() && other.offset == named.offset;
    };
    if (!args.complement && named.offset <= from.bytes.size() &&
        std::ranges::none_of(from.classes, faces)) {
      Die("misaligned [:upper:] and/or [:lower:] construct");
    }
  }
  if (from.bytes.size() > to.bytes.size() && !args.truncates) {
    if (to.bytes.empty()) Die("when not truncating set1, string2 must be non-empty");
    if (to.ends_in_class) {
      Die("when translating with string1 longer than string2,\nthe latter string must not end with "
          "a character class");
    }
    to.bytes.resize(from.bytes.size(), to.bytes.back());
  }
  if (args.complement && !from.classes.empty() &&
      (to.bytes.size() != from.bytes.size() ||
       to.bytes.find_first_not_of(to.bytes[0]) != std::string::npos)) {
    Die("when translating with complemented character classes,\nstring2 must map all characters in "
        "the domain to one");
  }
}

class Translator {
 public:
  Translator(Context& ctx, const Args& args) : args_(args) {
    ByteSet from = ByteSet::Parse(ctx, args.sets.front());
    ByteSet to = args.sets.size() == 2 ? ByteSet::Parse(ctx, args.sets.back()) : ByteSet();
    if (from.fills > 0) Die("the [c*] repeat construct may not appear in string1");
    if (to.fills > 1) Die("only one [c*] repeat construct may appear in string2");
    if (to.fills > 0 && !args.translates())
      Die("the [c*] construct may appear in string2 only when translating");
    if (args.complement) from.bytes = Complement(from.bytes);
    to.Fill(from.bytes.size());

    std::iota(map_.begin(), map_.end(), 0);
    if (args.translates()) {
      Align(args, from, to);
      for (std::size_t i = 0; i < std::min(from.bytes.size(), to.bytes.size()); ++i) {
        map_[static_cast<unsigned char>(from.bytes[i])] = to.bytes[i];
      }
    }
    if (args.deletes) deleted_ = MembersOf(from.bytes);
    if (args.deletes && from.bytes.size() == 1) sole_deleted_ = from.bytes.front();
    if (args.squeezes) squeezed_ = MembersOf((args.sets.size() == 2 ? to : from).bytes);
    FindShift();
    for (std::size_t byte = 0; byte < steps_.size(); ++byte) {
      const unsigned char mapped = map_[byte];
      steps_[byte] = {mapped, !deleted_[byte],
                      static_cast<short>(squeezed_[mapped] ? mapped : 256)};
    }
  }

  // Writes at most as many bytes as it reads, and returns their end. A run that began in an
  // earlier piece is left to Continues().
  unsigned char* Convert(std::span<const unsigned char> in, unsigned char* out) const {
    if (!args_.deletes && !args_.squeezes) return Translate(in, out);
    if (!args_.squeezes) {
      if (sole_deleted_) DropSoleByte(in, out);
#pragma GCC unroll 8
      for (const unsigned char byte : in) {
        *out = byte;
        out += deleted_[byte] ? 0 : 1;
      }
      return out;
    }
    int last = -1;
#pragma GCC unroll 4
    for (const unsigned char byte : in) {
      const Step step = steps_[byte];
      *out = step.mapped;
      out += static_cast<int>(step.is_kept) & static_cast<int>(step.repeat != last);
      last = step.is_kept ? step.mapped : last;
    }
    return out;
  }

  bool Continues(int last, unsigned char next) const { return next == last && squeezed_[next]; }

 private:
  struct Step {
    unsigned char mapped;
    bool is_kept;
    short repeat;  // It is dropped after this byte, which may be none.
  };

  // Most translations move one range of bytes by one amount, which vector code can do.
  struct Shift {
    unsigned char first;
    unsigned char span;
    unsigned char amount;
  };

  // Copies many bytes at a time, and then closes each gap. It leaves the end of `in`.
  void DropSoleByte(std::span<const unsigned char>& in, unsigned char*& out) const {
    const char byte = *sole_deleted_;
    const auto* from = reinterpret_cast<const char*>(in.data());
    unsigned char* to = out;
    std::size_t left = in.size();
    for (; left >= 2 * kLaneCount; from += kLaneCount, left -= kLaneCount) {
      std::uint32_t dropped = PortableLanes::Equal(from, byte);
      std::memcpy(to, from, kLaneCount);
      for (; dropped != 0; dropped &= dropped - 1) {
        const int at = std::countr_zero(dropped);
        std::memcpy(to-- + at, from + at + 1, kLaneCount);
      }
      to += kLaneCount;
    }
    in = in.last(left);
    out = to;
  }

  void FindShift() {
    std::vector<int> moved;
    for (int byte = 0; byte < std::ssize(map_); ++byte) {
      if (map_[byte] != byte) moved.push_back(byte);
    }
    if (moved.empty() || moved.back() - moved.front() + 1 != std::ssize(moved)) return;
    const int amount = map_[moved.front()] - moved.front();
    if (!std::ranges::all_of(moved, [&](int byte) { return map_[byte] - byte == amount; })) return;
    shift_ = {static_cast<unsigned char>(moved.front()),
              static_cast<unsigned char>(moved.size() - 1), static_cast<unsigned char>(amount)};
  }

  unsigned char* Translate(std::span<const unsigned char> in, unsigned char* out) const {
    using Bytes [[gnu::vector_size(16), gnu::aligned(1), gnu::may_alias]] = unsigned char;
    if (shift_) {
      const Shift shift = *shift_;
      for (; in.size() >= sizeof(Bytes); in = in.subspan(sizeof(Bytes)), out += sizeof(Bytes)) {
        const Bytes bytes = *reinterpret_cast<const Bytes*>(in.data());
        *reinterpret_cast<Bytes*>(out) =
            bytes - shift.first <= shift.span ? bytes + shift.amount : bytes;
      }
    }
    return std::ranges::transform(in, out, [this](unsigned char byte) { return map_[byte]; }).out;
  }

  const Args& args_;
  std::array<unsigned char, 256> map_{};
  std::optional<Shift> shift_;
  Members deleted_{};
  std::optional<char> sole_deleted_;
  Members squeezed_{};
  std::array<Step, 256> steps_{};
};

int Run(Context& ctx, const Args& args) {
  CheckOperands(args);
  const Translator translator(ctx, args);
  ctx.out.SetOnFailure(Output::OnFailure::kSpareShortOutput);
  int last = -1;
  ForEachPiece(ctx.in, [&](const Chunk& piece) -> WorkQueue::Sequel {
    const std::shared_ptr<char[]> block = TakePooledBlock();
    const unsigned char* end = translator.Convert(
        {reinterpret_cast<const unsigned char*>(piece.bytes.data()), piece.bytes.size()},
        reinterpret_cast<unsigned char*>(block.get()));
    return [&, made = Chunk{{block.get(), reinterpret_cast<const char*>(end)}, block}]() mutable {
      if (made.bytes.empty()) return;
      const int before = std::exchange(last, static_cast<unsigned char>(made.bytes.back()));
      if (translator.Continues(before, made.bytes.front())) made.bytes.remove_prefix(1);
      ctx.out.Forward(made);
    };
  });
  return 0;
}

}  // namespace

Command Tr() {
  return Spec<Args>("tr", "[OPTION]... SET1 [SET2]",
                    "Translate, delete or squeeze the bytes of stdin.")
      .Details(
          "A set holds bytes, backslash escapes, ranges such as a-z, classes such as [:digit:], "
          "[=c=],\n"
          "[c*N] for N of c, and in SET2 [c*] for as many as needed. Like GNU's, it works on "
          "bytes.")
      .Flag('c', "complement", &Args::complement, "use the bytes that are not in SET1")
      .Also('C')
      .Flag('d', "delete", &Args::deletes, "delete the bytes of SET1")
      .Flag('s', "squeeze-repeats", &Args::squeezes,
            "print one of each run of a byte of the last set")
      .Flag('t', "truncate-set1", &Args::truncates, "cut SET1 to the length of SET2")
      .ParsedAs(Command::Parsing::kOptionsFirst)
      .Operands(&Args::sets, Role::kText)
      .Runs(Run);
}

}  // namespace shunt::commands
