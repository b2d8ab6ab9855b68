#include "syntax/printer.h"

#include <utility>
#include <vector>

#include "base/tasks/budget.h"

namespace shunt::syntax {
namespace {

std::string_view Spell(RedirectOp op) {
  switch (op) {
    case RedirectOp::kRead: return "< ";
    case RedirectOp::kWrite: return "> ";
    case RedirectOp::kClobber: return ">| ";
    case RedirectOp::kAppend: return ">> ";
    case RedirectOp::kReadWrite: return "<> ";
    case RedirectOp::kDuplicateInput: return "<&";
    case RedirectOp::kDuplicateOutput: return ">&";
    case RedirectOp::kWriteBoth: return "&> ";
    case RedirectOp::kAppendBoth: return "&>> ";
    case RedirectOp::kHereString: return "<<< ";
    case RedirectOp::kHereDocument: break;
  }
  return "<<";
}

bool ShowsDescriptor(const Redirection& redirection) {
  const std::string_view spelling = Spell(redirection.op);
  if (spelling.ends_with('&') &&
      redirection.target.text.find_first_not_of("0123456789-") == std::string_view::npos) {
    return true;
  }
  return redirection.fd != (spelling.front() == '<' ? 0 : 1);
}

std::string InSingleQuotes(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text)
    quoted += c == '\'' ? std::string_view("'\\''") : std::string_view(&c, 1);
  return quoted + '\'';
}

// Null unless the part is $( ), <( ) or >( ), with a command.
const Command* SubstitutedCommand(const Part& part) {
  if (part.kind == PartKind::kCommand) return part.text.starts_with('$') ? part.command : nullptr;
  const bool is_process =
      part.kind == PartKind::kProcessInput || part.kind == PartKind::kProcessOutput;
  return is_process && part.command != nullptr ? part.command->As<Background>().body : nullptr;
}

class Printer {
 public:
  // kRespelled prints substitutions from their trees, and decodes $'...'.
  enum class Words : uint8_t { kAsTyped, kRespelled };

  explicit Printer(Words words = Words::kAsTyped, int step = 4) : words_(words), step_(step) {}

  std::string FinishSubstitution(const Command& command) {
    keeps_lines_ = true;
    Print(command);
    return out_.starts_with('(') ? ' ' + Finish() : Finish();
  }

  std::string Finish() {
    FlushHereDocuments();
    return std::move(out_);
  }

  void Print(const Command& command) {
    CheckStack();
    RequireMemory(out_.size());
    PrintBare(command);
    for (const Redirection& redirection : command.redirections) {
      if (!IsBareRedirections(command) || &redirection != command.redirections.data()) out_ += ' ';
      Print(redirection);
    }
  }

  void PrintDefinition(const Function& function, std::string_view before_body) {
    out_ += before_body;
    const bool was_in_function = std::exchange(in_function_, true);
    if (function.body->kind == CommandKind::kGroup) {
      Print(*function.body);
    } else {
      PrintBraces(*function.body);
    }
    in_function_ = was_in_function;
  }

  void PrintHeading(const Command& command) {
    if (command.kind == CommandKind::kCase) {
      out_.append("case ").append(command.As<Case>().subject.text).append(" in");
      return;
    }
    const For& loop = command.As<For>();
    out_.append(loop.select ? "select " : "for ").append(loop.variable.text).append(" in ");
    PrintWords(loop.words, " ");
  }

 private:
  static bool IsBareRedirections(const Command& command) {
    return command.kind == CommandKind::kSimple && command.As<SimpleCommand>().words.empty() &&
           command.As<SimpleCommand>().assignments.empty();
  }

  void PrintBare(const Command& command) {
    switch (command.kind) {
      case CommandKind::kSimple: return PrintSimple(command.As<SimpleCommand>());
      case CommandKind::kPipeline: return PrintPipeline(command.As<Pipeline>());
      case CommandKind::kAndOr: return PrintAndOr(command.As<AndOr>());
      case CommandKind::kList: return PrintList(command.As<List>());
      case CommandKind::kBackground: return Enclose("", *command.As<Background>().body, " &");
      case CommandKind::kGroup: return PrintBraces(*command.As<Group>().body);
      case CommandKind::kSubshell: return Enclose("( ", *command.As<Subshell>().body, " )");
      case CommandKind::kIf: return PrintIf(command.As<If>().branches, command.As<If>().otherwise);
      case CommandKind::kWhile: return PrintWhile(command.As<While>());
      case CommandKind::kFor:
        PrintHeading(command);
        out_ += ';';
        return PrintLoopBody(*command.As<For>().body);
      case CommandKind::kArithmeticFor: return PrintArithmeticFor(command.As<ArithmeticFor>());
      case CommandKind::kCase: return PrintCase(command.As<Case>());
      case CommandKind::kArithmetic:
        out_.append("((").append(command.As<ArithmeticCommand>().arithmetic->word.text) += "))";
        return;
      case CommandKind::kConditional:
        out_ += "[[ ";
        Print(*command.As<Conditional>().condition);
        out_ += " ]]";
        return;
      case CommandKind::kFunction:
        out_.append("function ").append(command.As<Function>().name.text).append(" () ");
        NewLine();
        return PrintDefinition(command.As<Function>(), "");
      case CommandKind::kCoprocess:
        out_ += "coproc ";
        if (command.As<Coprocess>().body->kind != CommandKind::kSimple) {
          out_.append(command.As<Coprocess>().name) += ' ';
        }
        return Print(*command.As<Coprocess>().body);
    }
  }

  void Enclose(std::string_view before, const Command& body, std::string_view after) {
    out_ += before;
    Print(body);
    out_ += after;
  }

  void PrintText(std::string_view typed, Nodes<Part> parts) {
    if (words_ == Words::kRespelled) Respell(typed, parts);
    out_ += typed;
  }

  // Prints `rest` up to the end of the last of `parts` that is spelled anew.
  void Respell(std::string_view& rest, Nodes<Part> parts) {
    const auto replace = [&](std::string_view typed, std::string_view spelling) {
      const std::less<> before;
      if (before(typed.data(), rest.data()) ||
          before(rest.data() + rest.size(), typed.data() + typed.size()))
        return;
      const size_t gap = typed.data() - rest.data();
      out_.append(rest.substr(0, gap)).append(spelling);
      rest.remove_prefix(gap + typed.size());
    };
    for (const Part& part : parts) {
      if (part.kind == PartKind::kQuoted && part.typed != nullptr) {
        replace(*part.typed, InSingleQuotes(part.text));
      } else if (part.kind == PartKind::kDoubleQuoted) {
        if (part.typed != nullptr) replace(part.typed->substr(0, 1), "");
        Respell(rest, part.parts);
      } else if (const Command* command = SubstitutedCommand(part)) {
        replace(part.text,
                std::string(part.text.substr(0, 1)) + '(' + PrintSubstitution(*command) + ')');
      }
    }
  }

  void PrintWords(Nodes<Word> words, std::string_view separator) {
    for (const Word& word : words) {
      if (&word != words.data()) out_ += separator;
      PrintText(word.text, word.parts);
    }
  }

  void PrintSimple(const SimpleCommand& command) {
    for (const Assignment& assignment : command.assignments) {
      PrintText(assignment.text, assignment.value.parts);
      if (&assignment != &command.assignments.back() || !command.words.empty()) out_ += ' ';
    }
    PrintWords(command.words, " ");
  }

  void Print(const Redirection& redirection) {
    if (!redirection.variable.empty()) {
      out_.append("{").append(redirection.variable) += '}';
    } else if (ShowsDescriptor(redirection)) {
      out_ += std::to_string(redirection.fd);
    }
    out_ += Spell(redirection.op);
    if (redirection.here != nullptr) {
      if (redirection.here->strip_tabs) out_ += '-';
      here_documents_.push_back(redirection.here);
    }
    PrintText(redirection.target.text, redirection.target.parts);
  }

  void PrintPipeline(const Pipeline& pipeline) {
    if (pipeline.timed) out_ += pipeline.posix_time ? "time -p " : "time ";
    if (pipeline.negated) out_ += "! ";
    for (const Command* const& stage : pipeline.stages) {
      if (&stage != pipeline.stages.data()) Connect(" |");
      Print(*stage);
    }
  }

  void PrintAndOr(const AndOr& chain) {
    for (const AndOr::Link& link : chain.links) {
      if (&link != chain.links.data()) Connect(link.on_success ? " &&" : " ||");
      Print(*link.command);
    }
  }

  void PrintList(const List& list) {
    const Command* previous = nullptr;
    for (const Command* command : list.commands) {
      if (previous != nullptr && previous->kind == CommandKind::kBackground) {
        Connect("");
      } else if (previous != nullptr && keeps_lines_ && !in_function_ &&
                 command->line > previous->line) {
        FlushHereDocuments();
        if (!out_.ends_with('\n')) out_ += '\n';
      } else if (previous != nullptr) {
        Semicolon();
        in_function_ ? NewLine() : Connect("");
      }
      Print(*command);
      previous = command;
    }
  }

  void PrintBraces(const Command& body) {
    out_ += "{ ";
    if (in_function_) {
      PrintIndented(body);
      NewLine();
    } else {
      Print(body);
      Semicolon();
      out_ += ' ';
    }
    out_ += '}';
  }

  // bash shows elif as an if inside an else.
  void PrintIf(Nodes<If::Branch> branches, const Command* otherwise) {
    CheckStack();
    out_ += "if ";
    Print(*branches.front().condition);
    Semicolon();
    out_ += " then";
    PrintIndented(*branches.front().body);
    if (branches.size() > 1) {
      Close("else");
      indentation_ += step_;
      NewLine();
      PrintIf(branches.subspan(1), otherwise);
      indentation_ -= step_;
    } else if (otherwise != nullptr) {
      Close("else");
      PrintIndented(*otherwise);
    }
    Close("fi");
  }

  void PrintWhile(const While& loop) {
    out_ += loop.until ? "until " : "while ";
    Print(*loop.condition);
    Semicolon();
    out_ += " do";
    PrintIndented(*loop.body);
    Close("done");
  }

  void PrintArithmeticFor(const ArithmeticFor& loop) {
    const auto text = [](const Arithmetic* clause) {
      return clause == nullptr ? std::string_view("1") : clause->word.text;
    };
    out_.append("for ((").append(text(loop.start)).append("; ").append(text(loop.condition));
    out_.append("; ").append(text(loop.step)).append("))");
    PrintLoopBody(*loop.body);
  }

  void PrintLoopBody(const Command& body) {
    NewLine();
    out_ += "do";
    PrintIndented(body);
    Close("done");
  }

  void PrintCase(const Case& command) {
    PrintHeading(command);
    out_ += ' ';
    indentation_ += step_;
    for (const Case::Clause& clause : command.clauses) {
      NewLine();
      PrintWords(clause.patterns, " | ");
      out_ += ')';
      if (clause.body == nullptr) {
        out_ += '\n';
      } else {
        PrintIndented(*clause.body);
      }
      NewLine();
      out_ += clause.ending == Case::Ending::kBreak         ? ";;"
              : clause.ending == Case::Ending::kFallThrough ? ";&"
                                                            : ";;&";
    }
    indentation_ -= step_;
    NewLine();
    out_ += "esac";
  }

  void Print(const Condition& condition) {
    CheckStack();
    switch (condition.kind) {
      case ConditionKind::kUnary:
        out_.append(condition.op).append(" ").append(condition.left.text);
        return;
      case ConditionKind::kBinary:
        out_.append(condition.left.text).append(" ").append(condition.op).append(" ");
        out_ += condition.right.text;
        return;
      case ConditionKind::kNot: out_ += "! "; return Print(*condition.children.front());
      case ConditionKind::kGroup:
        out_ += "( ";
        Print(*condition.children.front());
        out_ += " )";
        return;
      case ConditionKind::kAnd:
      case ConditionKind::kOr: break;
    }
    for (const Condition* const& child : condition.children) {
      if (&child != condition.children.data()) {
        out_ += condition.kind == ConditionKind::kAnd ? " && " : " || ";
      }
      Print(*child);
    }
  }

  void PrintIndented(const Command& body) {
    indentation_ += step_;
    NewLine();
    Print(body);
    indentation_ -= step_;
  }

  void Close(std::string_view keyword) {
    Semicolon();
    NewLine();
    out_ += keyword;
  }

  void Connect(std::string_view token) {
    out_ += token;
    FlushHereDocuments();
    out_ += ' ';
  }

  void Semicolon() {
    FlushHereDocuments();
    if (!out_.ends_with(" &") && !out_.ends_with('\n')) out_ += ';';
  }

  void NewLine() {
    FlushHereDocuments();
    out_ += '\n';
    out_.append(indentation_, ' ');
  }

  void FlushHereDocuments() {
    if (!here_documents_.empty()) out_ += '\n';
    for (const HereDocument* document : std::exchange(here_documents_, {})) {
      out_.append(document->body.text).append(document->delimiter) += '\n';
    }
  }

  std::string out_;
  std::vector<const HereDocument*> here_documents_;
  Words words_;
  size_t step_;
  bool keeps_lines_ = false;
  size_t indentation_ = 0;
  bool in_function_ = false;
};

}  // namespace

std::string PrintSubstitution(const Command& command) {
  return Printer(Printer::Words::kRespelled).FinishSubstitution(command);
}

std::string PrintFunction(const Function& function) {
  Printer printer(Printer::Words::kRespelled);
  printer.PrintDefinition(function, std::string(function.name.text) + " () \n");
  return printer.Finish();
}

std::string PrintExportedFunction(const Function& function) {
  Printer printer(Printer::Words::kAsTyped, 1);
  printer.PrintDefinition(function, "() ");
  return printer.Finish();
}

std::string PrintCommand(const Command& command) {
  Printer printer;
  printer.Print(command);
  return printer.Finish();
}

std::string PrintHeading(const Command& command) {
  Printer printer;
  printer.PrintHeading(command);
  return printer.Finish();
}

}  // namespace shunt::syntax
