#include "runtime/sandbox/warm/survey_function.h"

#include <cstring>

#include "runtime/sandbox/preloaded/shortcut.h"
#include "runtime/sandbox/protocol.h"

namespace shunt::runtime::sandbox {
namespace {

class SurveyFunction {
 public:
  Object operator()(Object arguments) const {
    ssize_t first_read = 0;
    Object paths = nullptr;
    if (parse_(arguments, "nO!", &first_read, tuple_type_, &paths) == 0) return nullptr;
    const auto count = static_cast<std::size_t>(size_(paths));
    ShortcutPage* const page = count <= Survey::kMostQuestions ? SharePage() : nullptr;
    if (page == nullptr || !page->Take()) return new_tuple_(0);
    const bool is_answered =
        Ask(page->survey, paths, first_read) && CallService(Service::kSurvey, count) == 0;
    const Object findings = Describe(page->survey, is_answered ? count : 0);
    page->stage = ShortcutPage::kFree;
    return findings;
  }

 private:
  bool Ask(Survey& survey, Object paths, ssize_t first_read) const {
    for (ssize_t i = 0; i < size_(paths); ++i) {
      Survey::Question& question = survey.questions[i];
      ssize_t size = 0;
      const char* const path = as_utf8_(item_(paths, i), &size);
      if (path == nullptr) clear_error_();
      if (path == nullptr || size >= std::ssize(question.path) ||
          std::memchr(path, '\0', size) != nullptr)
        return false;
      question.wants_content = i >= first_read ? 1 : 0;
      std::memcpy(question.path.data(), path, size + 1);
    }
    return true;
  }

  Object Describe(const Survey& survey, std::size_t count) const {
    const Object findings = new_tuple_(static_cast<ssize_t>(count));
    const char* content = survey.contents.data();
    for (std::size_t i = 0; findings != nullptr && i < count; ++i) {
      const Survey::Finding& found = survey.findings[i];
      const Object one = found.kind == Survey::Finding::Kind::kFound
                             ? build_("(IldN)", found.mode, found.size, found.modified,
                                      new_bytes_(content, static_cast<ssize_t>(found.length)))
                             : build_(found.kind == Survey::Finding::Kind::kMissing ? "()" : "");
      if (one == nullptr) {
        release_(findings);
        return nullptr;
      }
      set_item_(findings, static_cast<ssize_t>(i), one);
      content += found.length;
    }
    return findings;
  }

  int (*parse_)(Object, const char*, ...) = Find<int(Object, const char*, ...)>("PyArg_ParseTuple");
  Object (*build_)(const char*, ...) = Find<Object(const char*, ...)>("Py_BuildValue");
  void* tuple_type_ = Find<void>("PyTuple_Type");
  Object (*new_tuple_)(ssize_t) = Find<Object(ssize_t)>("PyTuple_New");
  ssize_t (*size_)(Object) = Find<ssize_t(Object)>("PyTuple_Size");
  Object (*item_)(Object, ssize_t) = Find<Object(Object, ssize_t)>("PyTuple_GetItem");
  int (*set_item_)(Object, ssize_t, Object) = Find<int(Object, ssize_t, Object)>("PyTuple_SetItem");
  Object (*new_bytes_)(const char*,
                       ssize_t) = Find<Object(const char*, ssize_t)>("PyBytes_FromStringAndSize");
  const char* (*as_utf8_)(Object, ssize_t*) =
      Find<const char*(Object, ssize_t*)>("PyUnicode_AsUTF8AndSize");
  void (*clear_error_)() = Find<void()>("PyErr_Clear");
  void (*release_)(Object) = Find<void(Object)>("Py_DecRef");
};

}  // namespace

Object MakeSurveyFunction() {
  static const SurveyFunction survey;
  constexpr int kTakesTuple = 1;
  static struct {  // CPython's PyMethodDef.
    const char* name;
    Object (*function)(Object self, Object arguments);
    int flags;
    const char* help;
  } definition{"survey", [](Object, Object arguments) { return survey(arguments); }, kTakesTuple};
  return Find<Object(void*, Object, Object)>("PyCFunction_NewEx")(&definition, nullptr, nullptr);
}

}  // namespace shunt::runtime::sandbox
