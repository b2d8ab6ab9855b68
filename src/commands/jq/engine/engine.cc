#include "commands/jq/engine/engine.h"

#include "base/io/block_pool.h"
#include "base/tasks/work_queue.h"
#include "base/text/scan.h"
#include "base/text/text.h"
#include "base/text/unicode.h"
#include "commands/jq/engine/collector.h"
#include "commands/jq/engine/json_reader.h"
#include "commands/jq/engine/printer.h"

namespace shunt::commands::jq {
namespace {

constexpr std::size_t kLeastSharedBlock = 16 << 10;

bool TakesOptions(const Job& job) {
  const Switches& on = job.switches;
  return !on.stream && !on.seq && !on.nul_output && !on.ascii && !on.color && !on.from_file &&
         !on.disassemble && on.trace == 0 && on.indent != 0 && !(on.null_input && on.slurp) &&
         job.libraries.empty() && job.positional.empty() &&
         (job.inputs.size() == 1 || std::ranges::count(job.inputs, "-") == 0);
}

// libjq reads definitions from these, which may replace builtins.
bool MayHaveOwnDefinitions(Context& ctx) {
  const std::optional<std::string_view> home = ctx.env.Get("HOME");
  return !home || std::ranges::any_of(std::array{"/.jq", "/jq/main.jq"}, [&](const char* name) {
    const Expected<FileInfo> info = ctx.files.Stat(std::string(*home) + name);
    return info || info.error().code != ENOENT;
  });
}

std::vector<Member> ArgumentsOf(Pool& pool, const Job& job) {
  std::vector<Member> arguments;
  for (const auto& [kind, name, value] : job.named) {
    const bool is_text = kind == Argument::Kind::kText;
    Require(is_text ? IsValidUtf8(value) : kind == Argument::Kind::kJson);
    arguments.emplace_back(name, is_text ? Json::String(value) : ReadJson(pool, value));
  }
  return arguments;
}

// Takes the inputs in blocks of whole lines, and keeps each block until its values are done.
class Engine {
 public:
  Engine(Context& ctx, const Job& job, const Program& program)
      : ctx_(ctx), job_(job), program_(program) {}

  std::expected<int, Handover> Run() {
    try {
      job_.switches.null_input && !collects() ? printer_.Apply(Json()) : ReadInputs();
      if (collects()) printer_.Apply(Collected());
    } catch (const LeftToLibjq&) {
      return std::unexpected(HandOver());
    }
    printer_.PassTo(ctx_.out);
    return job_.switches.exit_status ? StatusByResult(printer_.last_was_true()) : 0;
  }

 private:
  Backlog& backlog() { return left_.inputs.back().backlog; }
  // If so, the backlog keeps every block.
  bool collects() const { return program_.per_input.has_value(); }

  Collector& CollectorOfThisThread() {
    std::optional<Collector>& collector = collectors_[WorkQueue::Rank()];
    return collector ? *collector : collector.emplace(program_);
  }

  Json Collected() {
    if (!job_.switches.raw_input || !job_.switches.slurp) return Json::Array(collected_.items());
    PoolText all(printer_.pool(), input_bytes_);
    for (const BegunInput& input : left_.inputs) {
      for (const std::string& text : input.backlog.texts) all.Append(text);
    }
    return Json::String(all.view());
  }

  void ReadInputs() {
    if (job_.inputs.empty() || job_.inputs.front() == "-") {
      left_.inputs.emplace_back();
      return Read(ctx_.in);
    }
    for (const std::string& path : job_.inputs) {
      BegunInput& input = left_.inputs.emplace_back(Backlog(), ctx_.operands.Open(path));
      Require(input.rest.has_value());
      Reader in(*input.rest);
      Read(in);
      input.rest = nullptr;
      if (collects() || left_.inputs.size() == 1) continue;
      // One stands for all that are done.
      left_.inputs.front().backlog.blanks.Append(backlog().blanks);
      left_.inputs.pop_back();
      ++left_.first_input;
    }
  }

  void Read(Reader& in) {
    bool may_share = collects() || !job_.switches.exit_status;
    while (!waiting_.empty() || ReadMore(in)) {
      if (waiting_.empty()) continue;
      const std::string_view block = backlog().texts.emplace_back(std::move(waiting_.front()));
      waiting_.pop_front();
      const bool is_large = block.size() >= kLeastSharedBlock;
      Parse(block);
      if (is_large && std::exchange(may_share, false) && reader_.is_idle() &&
          WorkQueue::IsWorthwhile())
        Share(in);
    }
    Require(reader_.is_idle());
  }

  static bool IsReady(Reader& in) { return !in.is_drained() || in.stream().WaitReadable({}); }

  // It may add a block to `waiting_`. False at the end of the input.
  bool ReadMore(Reader& in) {
    if (!IsReady(in)) {
      printer_.PassTo(ctx_.out);
      ctx_.out.Flush();
    }
    const std::string_view bytes = Peek(in).substr(0, kPooledBlockSize);
    if (bytes.empty() && open_line_.empty()) return false;
    const std::size_t size = FindLastByte(bytes, '\n') + 1;
    // libjq does not keep `inputs`, so other commands of the line must not go short for them.
    Require(!job_.switches.null_input || HasMemoryToSpare());
    ChargeIfRoom(backlog().charge, bytes.size());
    input_bytes_ += bytes.size();
    printer_.ExpectInput(collects() ? input_bytes_ : backlog().charge.bytes());
    ReserveIfLong(open_line_, open_line_.size() + bytes.size());
    open_line_ += size > 0 ? bytes.substr(0, size) : bytes;
    if (size > 0 || bytes.empty())
      waiting_.push_back(std::exchange(open_line_, bytes.substr(size)));
    in.Consume(bytes.size());
    return true;
  }

  static std::string_view Peek(Reader& in) try { return in.Peek(); } catch (const StreamError&) {
    LeaveToLibjq();  // It meets that again.
  }

  // `block` is the backlog's last text.
  void Parse(std::string_view block) {
    Backlog& kept = backlog();
    // jq would join a word or line at the end of one file with the start of the next.
    Require((job_.switches.raw_input ? block.back() == '\n' : !IsAlnum(block.back())) ||
            left_.first_input + left_.inputs.size() >= job_.inputs.size());
    if (collects()) return collected_.Append(Collect(reader_, block, input_bytes_));
    for (std::string_view rest = block; const std::optional<Json> value = reader_.Next(rest);) {
      printer_.Apply(*value);
      while (kept.texts.size() > 1) DropFirst();
      kept.start = block.size() - rest.size();
    }
    while (reader_.is_idle() && !kept.texts.empty()) DropFirst();
  }

  std::span<const Json> Collect(InputReader& reader, std::string_view block, std::size_t total) {
    Collector& collector = CollectorOfThisThread();
    collector.BeginBlock(total);
    while (const std::optional<Json> value = reader.Next(block)) collector.Apply(*value);
    return collector.results();
  }

  void DropFirst() {
    backlog().blanks.Append(Blanks::For(backlog().texts.front()));
    backlog().DropFirst();
  }

  // Idle cores take blocks as long as each simply succeeds. The rest stay in `waiting_`.
  void Share(Reader& in) {
    printer_.PassTo(ctx_.out);
    bool goes_on = true;
    WorkQueue queue;
    while (goes_on) {
      // What is in hand must not wait for input that may be long in coming.
      if (!queue.empty() && !IsReady(in)) {
        queue.FinishOldest();
        continue;
      }
      const std::size_t before = waiting_.size();
      if (!ReadMore(in)) return queue.Finish();
      if (waiting_.size() == before) continue;
      // Values will point into it, so it must be too long to lie in the string itself, which moves.
      waiting_.back().reserve(sizeof(std::string));
      queue.Add([&, block = std::string_view(waiting_.back()),
                 total = input_bytes_]() -> WorkQueue::Sequel {
        return [&goes_on, finish = TryBlock(block, total)]() mutable {
          if ((goes_on = goes_on && finish)) finish();
        };
      });
    }
  }

  // Null if it does not simply succeed.
  WorkQueue::Sequel TryBlock(std::string_view block, std::size_t total) try {
    Require(block.ends_with('\n'));
    return collects() ? CollectBlock(block, total) : PrintBlock(block);
  } catch (const LeftToLibjq&) {
    return nullptr;
  }

  WorkQueue::Sequel CollectBlock(std::string_view block, std::size_t total) {
    InputReader reader(CollectorOfThisThread().pool(), job_.switches.raw_input);
    const std::span<const Json> results = Collect(reader, block, total);
    Require(reader.is_idle());
    return [this, results] {
      collected_.Append(results);
      backlog().texts.push_back(std::move(waiting_.front()));
      waiting_.pop_front();
    };
  }

  WorkQueue::Sequel PrintBlock(std::string_view block) {
    auto printer = std::make_unique<Printer>(program_, job_.switches, nullptr);
    InputReader reader(printer->pool(), job_.switches.raw_input);
    for (std::string_view rest = block; const std::optional<Json> value = reader.Next(rest);)
      printer->Apply(*value);
    Require(reader.is_idle());
    return [this, printer = std::move(printer), blanks = Blanks::For(block)] {
      printer->PassTo(ctx_.out);
      backlog().blanks.Append(blanks);
      backlog().charge.Subtract(waiting_.front().size());
      waiting_.pop_front();
    };
  }

  Handover HandOver() {
    printer_.PassTo(ctx_.out);
    left_.printed = printer_.unfinished_bytes();
    left_.last_was_true = printer_.last_was_true();
    if (left_.inputs.empty()) return std::move(left_);
    Backlog& kept = backlog();
    if (kept.start > 0) {
      kept.blanks.Append(Blanks::For(std::string_view(kept.texts.front()).substr(0, kept.start)));
      if (kept.start == kept.texts.front().size()) kept.DropFirst();
    }
    std::ranges::move(waiting_, std::back_inserter(kept.texts));
    if (!open_line_.empty()) kept.texts.push_back(std::move(open_line_));
    return std::move(left_);
  }

  Context& ctx_;
  const Job& job_;
  const Program& program_;
  Printer printer_{program_, job_.switches, &ctx_.out};
  std::array<std::optional<Collector>, kMostWorkers> collectors_;
  InputReader reader_{collects() ? CollectorOfThisThread().pool() : printer_.pool(),
                      job_.switches.raw_input};
  Values collected_{printer_.pool()};
  std::size_t input_bytes_ = 0;
  Handover left_;
  std::deque<std::string> waiting_;  // Blocks that have been read, but not begun.
  std::string open_line_;
};

}  // namespace

std::expected<int, Handover> RunInProcess(Context& ctx, const Job& job) try {
  constexpr std::size_t kMostForFilter = 32 << 20;
  Require(TakesOptions(job));
  Pool pool(kMostForFilter);
  Program program = ParseFilter(pool, job.filter, ArgumentsOf(pool, job));
  SplitOffPerInput(program, job.switches);
  Require(!MayHaveOwnDefinitions(ctx));
  return Engine(ctx, job, program).Run();
} catch (const LeftToLibjq&) {
  return std::unexpected(Handover());
}

}  // namespace shunt::commands::jq
