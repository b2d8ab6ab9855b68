#include "commands/grep/rg/printer.h"

namespace shunt::commands::rg {
namespace {

// It is also the stream of the text printer, so as to count what that prints.
class StatsPrinter final : public Printer, private Stream {
 public:
  StatsPrinter(Output& out, const Args& args)
      : out_(out), args_(args), text_(MakeTextPrinter(counted_, args)) {
    counted_.Unbuffer();
  }

  void StartFile(std::string_view name, bool shows_name) override {
    text_->StartFile(name, shows_name);
  }
  void Print(const Record& record) override { text_->Print(record); }

  void EndFile(const Tally& tally) override {
    stats_.Add(tally, printed_);
    if (!args_.quiet) text_->EndFile(tally);
    printed_ = 0;
  }

  void Finish() override {
    out_.Print(
        "\n{0} matches\n{1} matched lines\n{2} files contained matches\n{3} files searched\n{4} "
        "bytes printed\n{5} bytes searched\n"
        "{6:.6f} seconds spent searching\n{6:.6f} seconds total\n",
        stats_.matches, stats_.lines, stats_.matching_files, stats_.files, stats_.printed,
        stats_.bytes, std::chrono::duration<double>(Clock::now() - stats_.start).count());
  }

 private:
  void Write(std::string_view bytes) override {
    printed_ += bytes.size();
    out_.Write(bytes);
  }

  Output& out_;
  const Args& args_;
  Output counted_{*this};
  const std::unique_ptr<Printer> text_;
  Stats stats_;
  std::uint64_t printed_ = 0;
};

}  // namespace

std::unique_ptr<Printer> MakeStatsPrinter(Output& out, const Args& args) {
  return std::make_unique<StatsPrinter>(out, args);
}

}  // namespace shunt::commands::rg
