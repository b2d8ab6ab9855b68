#include "base/text/text.h"
#include "commands/text/tab_stops.h"
#include "toolkit/inputs.h"
#include "toolkit/spec.h"

// expand and unexpand. Each byte takes one column, and a line may go on in the next file.

namespace shunt::commands {
namespace {

struct Args {
  TabStops stops;
  bool all = false;
  bool initial_only = false;
  std::vector<std::string> files;
};

// The size of the start of `text` in which every byte just moves one column on.
std::size_t CountPlain(std::string_view text, char least) {
  std::size_t size = 0;
  while (size < text.size() && static_cast<unsigned char>(text[size]) >= least) ++size;
  return size;
}

class Expander {
 public:
  Expander(Output& out, const Args& args) : out_(out), args_(args) {}

  // Deals with a start of `text`, and returns its size.
  std::size_t Convert(std::string_view text) {
    const char first = text.front();
    if (first == '\t' && converting_) {
      const std::uint64_t stop = args_.stops.After(column_).value_or(column_ + 1);
      out_.Repeat(' ', stop - column_);
      column_ = stop;
      return 1;
    }
    const bool ends_indent = args_.initial_only && converting_;
    const std::size_t size = ends_indent ? 1 : std::max<std::size_t>(CountPlain(text, ' '), 1);
    out_.Write(text.substr(0, size));
    converting_ = first == '\n' || (converting_ && (!args_.initial_only || first == ' '));
    column_ = first == '\n' ? 0 : first != '\b' ? column_ + size : column_ - (column_ > 0 ? 1 : 0);
    return size;
  }
  void Finish() {}

 private:
  Output& out_;
  const Args& args_;
  std::uint64_t column_ = 0;
  bool converting_ = true;
};

class Unexpander {
 public:
  Unexpander(Output& out, const Args& args) : out_(out), args_(args) {}

  std::size_t Convert(std::string_view text) {
    const char first = text.front();
    if (converting_ && IsBlank(first)) {
      if (const auto stop = args_.stops.After(column_)) {
        AddBlank(first, *stop);
        return 1;
      }
      converting_ = false;
    }
    Finish();
    const std::size_t size = std::max<std::size_t>(CountPlain(text, converting_ ? '!' : ' '), 1);
    out_.Write(text.substr(0, size));
    after_blank_ = first == '\n';
    converting_ = first == '\n' || (converting_ && args_.all && !args_.initial_only);
    column_ = first == '\n' ? 0 : first != '\b' ? column_ + size : column_ - (column_ > 0 ? 1 : 0);
    return size;
  }

  // Prints the spaces that are held back.
  void Finish() {
    if (lone_space_) out_.Put(spaces_ > 0 ? '\t' : ' ');
    if (spaces_ > 0) out_.Repeat(' ', spaces_);
    lone_space_ = false;
    spaces_ = 0;
  }

 private:
  void AddBlank(char blank, std::uint64_t stop) {
    column_ = blank == '\t' ? stop : column_ + 1;
    if (column_ < stop) {
      ++spaces_;
    } else if (blank == ' ' && !after_blank_) {
      lone_space_ = true;
    } else {
      out_.Write(lone_space_ ? "\t\t" : "\t");
      lone_space_ = false;
      spaces_ = 0;
    }
    after_blank_ = true;
  }

  Output& out_;
  const Args& args_;
  std::uint64_t column_ = 0;
  std::uint64_t spaces_ = 0;  // Since the last stop.
  bool lone_space_ = false;   // One space reached a stop. It is a tab only if blanks follow.
  bool after_blank_ = true;
  bool converting_ = true;
};

template <typename Converter>
int Run(Context& ctx, const Args& args) {
  Converter converter(ctx.out, args);
  const int status = ForEachInput(ctx, args.files, [&](Reader& in, std::string_view) {
    for (std::string_view text; !(text = in.Peek()).empty();) in.Consume(converter.Convert(text));
  });
  converter.Finish();
  return status;
}

void AddStops(Args& args, std::string_view list) { args.stops.Add(list); }

void AddStopsForAll(Args& args, std::string_view list) {
  args.stops.Add(list);
  args.all = true;
}

// -4,8 for --stops=4,8.
void RewriteOldForm(std::vector<std::string>& words) {
  for (std::size_t i = 0; i < words.size() && words[i] != "--"; ++i) {
    std::string& word = words[i];
    if (word == "-t" || word == "--tabs") {
      ++i;
    } else if (word.size() > 1 && word[0] == '-' && IsDigit(word[1])) {
      word.replace(0, 1, "--stops=");
    }
  }
}

}  // namespace

Command Expand() {
  return Spec<Args>("expand", "[OPTION]... [FILE]...", "Turn the tabs in each FILE into spaces.")
      .Flag('i', "initial", &Args::initial_only, "only those that start a line")
      .Value('t', "tabs", "LIST", AddStops, "put tab stops there, not every 8 columns")
      .Also("stops")
      .Operands(&Args::files, Role::kRead)
      .Rewrite(RewriteOldForm)
      .Details(TabStops::kHelp)
      .Runs(Run<Expander>);
}

Command Unexpand() {
  return Spec<Args>("unexpand", "[OPTION]... [FILE]...",
                    "Turn the spaces that start a line into tabs.")
      .Flag('a', "all", &Args::all, "also those further on")
      .Flag(kNoLetter, "first-only", &Args::initial_only, "cancel -a")
      .Value('t', "tabs", "LIST", AddStopsForAll, "put tab stops there, and imply -a")
      .Value(kNoLetter, "stops", "LIST", AddStops, "the same without -a; also written -LIST")
      .Operands(&Args::files, Role::kRead)
      .Rewrite(RewriteOldForm)
      .Details(TabStops::kHelp)
      .Runs(Run<Unexpander>);
}

}  // namespace shunt::commands
