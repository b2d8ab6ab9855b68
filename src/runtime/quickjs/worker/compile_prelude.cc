// A step of the build. `compile_prelude OUTPUT.cc FILE.js...` defines FindPrelude().

#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <span>
#include <string>

#include "runtime/quickjs/worker/value.h"

namespace shunt::runtime::quickjs {
namespace {

bool Embed(JSContext* context, const std::filesystem::path& path, std::ostream& out) {
  std::ifstream file(path);
  const std::string name = path.stem();
  const std::string source = "(function (module, require, host) { 'use strict'; " +
                             std::string(std::istreambuf_iterator<char>(file), {}) + "\n})";
  const Value code(context, JS_Eval(context, source.c_str(), source.size(),
                                    ("node:" + name).c_str(), JS_EVAL_FLAG_COMPILE_ONLY));
  if (code.is_exception()) {
    const Value error(context, JS_GetException(context));
    std::cerr << path.string() << ": " << Bytes(context, error["message"].get()).view() << '\n'
              << Bytes(context, error["stack"].get()).view();
    return false;
  }

  std::size_t size = 0;
  std::uint8_t* bytecode = JS_WriteObject(context, &size, code.get(), JS_WRITE_OBJ_BYTECODE);
  out << "  if (name == \"" << name << "\") {\n    static constexpr std::uint8_t kCode[] = {";
  for (const int byte : std::span(bytecode, size)) out << byte << ',';
  out << "};\n    return kCode;\n  }\n";
  js_free(context, bytecode);
  return file.is_open();
}

bool EmbedAll(std::span<char*> paths, std::ostream& out) {
  JSRuntime* runtime = JS_NewRuntime();
  JS_SetStripInfo(runtime, JS_STRIP_SOURCE);
  JSContext* context = JS_NewContext(runtime);
  out << "#include \"runtime/quickjs/worker/prelude.h\"\n\n"
         "std::span<const std::uint8_t>\n"
         "shunt::runtime::quickjs::FindPrelude(std::string_view name) {\n";
  const bool ok = std::ranges::all_of(paths, [&](char* path) { return Embed(context, path, out); });
  out << "  return {};\n}\n" << std::flush;
  JS_FreeContext(context);
  JS_FreeRuntime(runtime);
  return ok && out;
}

}  // namespace
}  // namespace shunt::runtime::quickjs

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  std::ofstream out(argv[1]);
  return shunt::runtime::quickjs::EmbedAll(std::span(argv + 2, argv + argc), out) ? 0 : 1;
}
