#include <algorithm>
#include <array>

#include "base/io/memory_stream.h"
#include "base/text/path.h"
#include "commands/files/dialogue.h"
#include "commands/files/find/format.h"
#include "commands/files/find/primaries.h"

namespace shunt::commands::find {
namespace {

Output& OutputOf(Search& search, const Term& term) {
  return term.name.starts_with("-f") ? search.OpenOutput(term.argument()) : search.ctx.out;
}

Predicate Print(Search& search, const Term& term) {
  return [&search, &out = OutputOf(search, term), end = term.name.ends_with('0') ? '\0' : '\n'] {
    out.WriteLine(search.path(), end);
    return true;
  };
}

Predicate PrintFormatted(Search& search, const Term& term) {
  return
      [&search, &out = OutputOf(search, term), format = Format(search.ctx, term.arguments.back())] {
        format.Print(search, out);
        return true;
      };
}

Predicate List(Search& search, const Term& term) {
  return [&search, &out = OutputOf(search, term)] {
    PrintLong(search, out);
    return true;
  };
}

Predicate Prune(Search& search, const Term& /*term*/) {
  return [&search] {
    if (search.walk->event() == Walker::Event::kEnter) search.walk->Prune();
    return true;
  };
}

Predicate Quit(Search& search, const Term& /*term*/) {
  return [&search] { return search.quit = true; };
}

Predicate Delete(Search& search, const Term& /*term*/) {
  search.contents_first = true;
  return [&search] {
    const Files& files = search.ctx.files;
    const std::string& path = search.path();
    if (path == ".") return true;
    // Later terms may still ask about the file.
    search.walk->Info();
    const bool is_directory = search.walk->type() == FileType::kDirectory &&
                              (search.walk->follow() == Follow::kNo || !files.ReadLink(path));
    const Expected<void> removed =
        is_directory ? files.RemoveDirectory(path) : files.RemoveFile(path);
    if (removed || (search.ignore_vanished && removed.error().code == ENOENT)) return true;
    search.ctx.Warn("cannot delete {}: {}", QuoteValue(path), removed.error().Message());
    search.status = 1;
    return false;
  };
}

// For -exec, -execdir, -ok and -okdir.
class Runner {
 public:
  Runner(Search& search, const Term& term)
      : search_(search),
        words_(term.arguments.first(term.arguments.size() - 1)),
        in_batches_(term.arguments.back() == "+"),
        in_directory_(term.name.ends_with("dir")),
        asks_(term.name.starts_with("-ok")) {
    if (!in_batches_) return;
    if (std::ranges::count_if(words_, [](const std::string& word) { return word.contains("{}"); }) >
        1) {
      Die("Only one instance of {{}} is supported with {} ... +", term.name);
    }
    if (words_.back() != "{}") {
      Die("In ‘{} ... {{}} +’ the ‘{{}}’ must appear by itself, but you specified {}", term.name,
          QuoteValue(words_.back()));
    }
    words_ = words_.first(words_.size() - 1);
  }

  bool Visit() {
    constexpr std::size_t kLargestBatch = 128 << 10;
    const std::string& path = search_.path();
    const std::string name = in_directory_ ? JoinPath(".", BaseName(path)) : path;
    const std::string_view directory = in_directory_ ? DirName(path) : ".";
    if (directory != directory_ || batch_size_ + name.size() > kLargestBatch) {
      RunBatch();
      search_.walk->ForgetAhead();
    }
    directory_ = directory;
    if (!in_batches_) return Agrees() && Run(WordsFor(name));
    batch_.push_back(name);
    batch_size_ += name.size() + 1;
    return true;
  }

  void RunBatch() {
    if (batch_.empty()) return;
    batch_.insert(batch_.begin(), words_.begin(), words_.end());
    batch_size_ = 0;
    if (!Run(std::exchange(batch_, {}))) search_.status = 1;
  }

 private:
  bool Agrees() {
    return !asks_ ||
           ReadsYes(search_.ctx, fmt::format("< {} ... {} > ? ", words_.front(), search_.path()));
  }

  std::vector<std::string> WordsFor(std::string_view name) const {
    std::vector<std::string> words;
    for (std::string_view rest : words_) {
      std::string& word = words.emplace_back();
      for (std::size_t at = 0; (at = rest.find("{}")) != std::string_view::npos;
           rest.remove_prefix(at + 2)) {
        RequireMemory(word.size() + name.size());
        word.append(rest.substr(0, at)).append(name);
      }
      word += rest;
    }
    return words;
  }

  bool Run(std::vector<std::string> words) {
    Context& ctx = search_.ctx;
    Process child = ctx.Child(std::move(words));
    if (in_directory_) {
      const Expected<std::string> real = ctx.files.RealPath(directory_);
      if (!real) search_.Failed(directory_, real.error());
      if (!real) return false;
      child.cwd = *real;
    }
    // Stdin holds the answers.
    if (asks_) child.fds.Set(0, MakeTextSource({}));
    const Expected<int> status = ctx.Run(child);
    if (!status) ctx.Warn("{}: {}", QuoteValue(child.argv.front()), status.error().Message());
    return status == 0;
  }

  Search& search_;
  std::span<const std::string> words_;
  const bool in_batches_;
  const bool in_directory_;
  const bool asks_;

  std::string directory_;
  std::vector<std::string> batch_;
  std::size_t batch_size_ = 0;
};

Predicate Execute(Search& search, const Term& term) {
  const auto runner = std::make_shared<Runner>(search, term);
  search.finishers.emplace_back([runner] { runner->RunBatch(); });
  return [runner] { return runner->Visit(); };
}

}  // namespace

std::span<const Primary> Actions() {
  using enum Primary::Takes;
  static constexpr auto kActions = std::to_array<Primary>({
      {"-delete", kNothing, Delete, true, true},
      {"-exec", kCommand, Execute, true, true},
      {"-execdir", kCommand, Execute, true, true},
      {"-fls", kFileToWrite, List, true, true},
      {"-fprint", kFileToWrite, Print, true, true},
      {"-fprint0", kFileToWrite, Print, true, true},
      {"-fprintf", kFileAndFormat, PrintFormatted, true, true},
      {"-ls", kNothing, List, true},
      {"-ok", kCommand, Execute, true, true},
      {"-okdir", kCommand, Execute, true, true},
      {"-print", kNothing, Print, true},
      {"-print0", kNothing, Print, true},
      {"-printf", kText, PrintFormatted, true},
      {"-prune", kNothing, Prune},
      {"-quit", kNothing, Quit},
  });
  return kActions;
}

}  // namespace shunt::commands::find
