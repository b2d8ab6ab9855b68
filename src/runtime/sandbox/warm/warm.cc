// Preloaded into a CPython that is started, inside the sandbox, to run the script kWarmScript. When
// it opens that script it has done all its starting up. It then stays there as the nursery, and its
// children go on with the commands' programs, through the calls that CPython's own main() makes.

#include <linux/mman.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <csignal>
#include <cstdio>
#include <string_view>

#include "runtime/sandbox/nursery.h"
#include "runtime/sandbox/warm/cpython.h"
#include "runtime/sandbox/warm/huge_arenas.h"
#include "runtime/sandbox/warm/names.h"
#include "runtime/sandbox/warm/survey_function.h"

namespace shunt::runtime::sandbox {
namespace {

constexpr int kFileInput = 257;

constexpr const char* kPrepareSource =
#include "warm_prepare.inc"
    ;
constexpr const char* kImportsSource =
#include "warm_imports.inc"
    ;

// Memory that the interpreter has written to. Each command writes to most of it again, at its end.
struct Stretch {
  void* start;
  std::size_t size;
};

std::vector<Stretch> FindUsedMemory() {
  constexpr std::size_t kPage = 4096;
  std::vector<Stretch> used;
  std::FILE* const maps = std::fopen("/proc/self/maps", "re");
  if (maps == nullptr) return used;
  std::array<char, 5> access{};
  for (char *start = nullptr, *end = nullptr;
       std::fscanf(maps, "%p-%p %4s%*[^\n]", &start, &end, access.data()) == 3;) {
    std::vector<unsigned char> resident((end - start) / kPage);
    if (access[1] != 'w' || mincore(start, end - start, resident.data()) != 0) continue;
    for (std::size_t page = 0; page < resident.size(); ++page) {
      if ((resident[page] & 1) == 0) continue;
      char* const address = start + page * kPage;
      if (used.empty() || static_cast<char*>(used.back().start) + used.back().size != address)
        used.push_back({address, 0});
      used.back().size += kPage;
    }
  }
  std::fclose(maps);
  return used;
}

class Interpreter {
 public:
  Interpreter() {
    Find<int()>("PyGILState_Ensure")();
    const Object builtins = Find<Object()>("PyEval_GetBuiltins")();
    RunSource(kImportsSource, "<frozen importlib._bootstrap_external>",
              build_("{sOsN}", "__builtins__", builtins, "survey", MakeSurveyFunction()));
    const Object globals =
        RunSource(kPrepareSource, "<prepare>", build_("{sO}", "__builtins__", builtins));
    const auto look_up = Find<Object(Object, const char*)>("PyDict_GetItemString");
    prepare_ = look_up(globals, "prepare");
    keep_source_ = look_up(globals, "keep_source");
    minor_version_ =
        static_cast<int>(Find<long(Object)>("PyLong_AsLong")(item_(from_sys_("version_info"), 1)));
    main_ = Find<Object(Object)>("PyModule_GetDict")(
        Find<Object(const char*)>("PyImport_AddModule")("__main__"));
    ArenaAllocator arenas{};
    Find<void(ArenaAllocator*)>("PyObject_GetArenaAllocator")(&arenas);
    arenas = WithHugeArenas(arenas);
    Find<void(ArenaAllocator*)>("PyObject_SetArenaAllocator")(&arenas);
  }

  pid_t Fork() const {
    before_fork_();
    const pid_t child = fork();
    child == 0 ? after_fork_in_child_() : after_fork_in_parent_();
    return child;
  }

  [[noreturn]] void Serve() const {
    Order order;
    const Object plan =
        call_(prepare_, build_("(NNs)", ListOf(order.words), ListOf(order.variables), kWarmScript));
    if (plan == nullptr) order.Execute();
    int status = Run(*bytes_(item_(plan, 0)), item_(plan, 1), order) ? EXIT_SUCCESS : EXIT_FAILURE;
    const bool was_interrupted = status != EXIT_SUCCESS && from_sys_("last_type") == *interrupt_;
    constexpr int kUnflushedStatus = 120;
    if (finalize_() < 0) status = kUnflushedStatus;
    if (was_interrupted && std::signal(SIGINT, SIG_DFL) != SIG_ERR) std::raise(SIGINT);
    std::exit(status);
  }

 private:
  // Returns `globals`. A traceback shows `name`, which must not be that of a command's program.
  Object RunSource(const char* source, const char* name, Object globals) const {
    const Object code = compile_(source, name, kFileInput, nullptr, -1);
    if (code == nullptr || evaluate_(code, globals, globals) == nullptr) _exit(EXIT_FAILURE);
    return globals;
  }

  Object ListOf(const std::vector<char*>& strings) const {
    const Object list = build_("[]");
    for (const char* string : strings) append_(list, build_("y", string));
    return list;
  }

  // Python's own compile() would first build all the classes of `ast`.
  Object Compile(const char* source, Order& order) const {
    constexpr int kIgnoreCodingLine = 0x800;
    std::array flags{kIgnoreCodingLine, minor_version_};
    const Object code = compile_(source, "<string>", kFileInput, flags.data(), -1);
    if (code == nullptr || call_(keep_source_, build_("(Os)", code, source)) == nullptr)
      order.Execute();
    return code;
  }

  // SystemExit ends the process from within.
  bool Run(char kind, Object program, Order& order) const {
    if (kind == 'c' || kind == 'm') {
      const Object result = kind == 'c' ? evaluate_(Compile(bytes_(program), order), main_, main_)
                                        : call_(item_(program, 0), item_(program, 1));
      if (result == nullptr) print_error_();
      release_(result);  // It may be the module's globals, whose files are closed at exit.
      return result != nullptr;
    }
    std::FILE* const file = kind == 'f' ? std::fopen(bytes_(program), "rbe") : stdin;
    if (file == nullptr) order.Execute();
    return run_file_(file, bytes_(program), kind == 'f' ? 1 : 0, nullptr) == 0;
  }

  void (*before_fork_)() = Find<void()>("PyOS_BeforeFork");
  void (*after_fork_in_parent_)() = Find<void()>("PyOS_AfterFork_Parent");
  void (*after_fork_in_child_)() = Find<void()>("PyOS_AfterFork_Child");
  Object (*build_)(const char*, ...) = Find<Object(const char*, ...)>("Py_BuildValue");
  int (*append_)(Object, Object) = Find<int(Object, Object)>("PyList_Append");
  Object (*item_)(Object, ssize_t) = Find<Object(Object, ssize_t)>("PyTuple_GetItem");
  char* (*bytes_)(Object) = Find<char*(Object)>("PyBytes_AsString");
  Object (*call_)(Object, Object) = Find<Object(Object, Object)>("PyObject_CallObject");
  Object (*evaluate_)(Object, Object,
                      Object) = Find<Object(Object, Object, Object)>("PyEval_EvalCode");
  int (*run_file_)(std::FILE*, const char*, int,
                   void*) = Find<int(std::FILE*, const char*, int, void*)>("PyRun_AnyFileExFlags");
  void (*release_)(Object) = Find<void(Object)>("Py_DecRef");
  void (*print_error_)() = Find<void()>("PyErr_Print");
  Object (*from_sys_)(const char*) = Find<Object(const char*)>("PySys_GetObject");
  int (*finalize_)() = Find<int()>("Py_FinalizeEx");
  Object* interrupt_ = Find<Object>("PyExc_KeyboardInterrupt");
  Object (*compile_)(const char*, const char*, int, int*, int) =
      Find<Object(const char*, const char*, int, int*, int)>("Py_CompileStringExFlags");
  int minor_version_ = 0;
  Object prepare_ = nullptr;
  Object keep_source_ = nullptr;
  Object main_ = nullptr;
};

[[noreturn]] void BecomeNursery() {
  const Interpreter interpreter;
  const std::vector<Stretch> used = FindUsedMemory();
  if (CallService(Service::kBecomeNursery) != 0) _exit(EXIT_FAILURE);
  syscall(SYS_close_range, 0, STDERR_FILENO, 0);
  RaiseChildren([&] { return interpreter.Fork(); });
  // While it waits, and in one go, it is far cheaper than page by page as the command runs.
  for (const Stretch& stretch : used) madvise(stretch.start, stretch.size, MADV_POPULATE_WRITE);
  interpreter.Serve();
}

}  // namespace
}  // namespace shunt::runtime::sandbox

extern "C" [[gnu::visibility("default")]] std::FILE* fopen64(const char* path, const char* mode) {
  using shunt::runtime::sandbox::kWarmScript;
  static bool is_warm = false;
  if (!is_warm && path == std::string_view(kWarmScript)) {
    is_warm = true;
    shunt::runtime::sandbox::BecomeNursery();
  }
  return std::fopen(path, mode);
}
