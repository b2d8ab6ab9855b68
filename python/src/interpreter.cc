#include "interpreter.h"

#include <cxxabi.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <future>
#include <stdexcept>
#include <thread>
#include <tuple>

#include "interrupt.h"

namespace shunt::python {
namespace {

// These describe the process, as the interpreter's own state does.
PyObject* dispatcher = nullptr;  // A weak reference.
std::atomic<bool> abandoned = false;
int fork_count = 0;
thread_local int callback_depth = 0;

// Before 3.14, Python ends a thread that wants the GIL during exit by unwinding its stack, which
// would abort the process. Such a thread sleeps instead.
template <typename Step>
auto SleepIfExiting(Step step) {
  try {
    return step();
  } catch (const abi::__forced_unwind&) {
    while (true) pause();
  }
}

class InCallback {
 public:
  InCallback() : state_(SleepIfExiting(PyGILState_Ensure)) { ++callback_depth; }
  ~InCallback() {
    --callback_depth;
    PyGILState_Release(state_);
  }
  InCallback(const InCallback&) = delete;
  InCallback& operator=(const InCallback&) = delete;

 private:
  PyGILState_STATE state_;
};

std::string Describe(const nb::python_error& error) {
  const std::string type = ToBytes(error.type().attr("__name__"));
  const std::string text = ToBytes(nb::str(error.value()));
  return text.empty() ? type : type + ": " + text;
}

nb::object OrThrow(PyObject* made) {
  if (made == nullptr) throw nb::python_error();
  return nb::steal(made);
}

}  // namespace

void SetDispatcher(nb::handle dispatch) {
  dispatcher = nb::weakref(dispatch).release().ptr();
  pthread_atfork(nullptr, nullptr, [] { ++fork_count; });
}

void WithPython(const std::function<void()>& exchange) {
  if (abandoned || Py_IsInitialized() == 0) throw std::runtime_error("Python is exiting");
  const InCallback callback;
  // An earlier Ctrl-C is for the caller, and must not cost the line its audit record.
  if (Interruptible::IsActive() && PyErr_CheckSignals() != 0)
    Interruptible::Defer(nb::python_error());
  try {
    exchange();
  } catch (const nb::python_error& error) {
    if (Interruptible::IsActive() && error.matches(PyExc_KeyboardInterrupt))
      Interruptible::Defer(error);
    throw std::runtime_error(Describe(error));
  }
}

nb::object Dispatch(CallbackId id, const nb::tuple& arguments) {
  const nb::object dispatch = nb::handle(dispatcher)();
  const nb::tuple pair = nb::make_tuple(id, arguments);
  return OrThrow(SleepIfExiting([&] { return PyObject_CallObject(dispatch.ptr(), pair.ptr()); }));
}

WithoutGil::~WithoutGil() {
  SleepIfExiting([this] { PyEval_RestoreThread(state_); });
}

void CloseForExit(std::function<void()> close, std::chrono::seconds patience) {
  const WithoutGil released;
  std::packaged_task<void()> task(std::move(close));
  const std::future<void> closed = task.get_future();
  std::thread(std::move(task)).detach();
  if (closed.wait_for(patience) == std::future_status::timeout) abandoned = true;
}

Owner::Owner(std::shared_ptr<void> value) : value_(std::move(value)), forks_(fork_count) {}

Owner::~Owner() {
  if (value_ == nullptr) return;
  if (forks_ != fork_count || abandoned) {
    // What it would wait for is not going to end.
    std::ignore = new std::shared_ptr<void>(std::move(value_));
  } else if (callback_depth > 0) {
    // This thread may be one of the jobs.
    std::thread([value = std::move(value_)] {}).detach();
  } else {
    const WithoutGil released;
    value_.reset();
  }
}

void* Owner::Get() const {
  if (forks_ != fork_count)
    throw std::runtime_error("this workspace was made before a fork; make one in this process");
  return value_.get();
}

std::string ToBytes(nb::handle text) {
  if (nb::isinstance<nb::bytes>(text)) {
    const auto bytes = nb::borrow<nb::bytes>(text);
    return {bytes.c_str(), bytes.size()};
  }
  if (!nb::isinstance<nb::str>(text)) {
    PyErr_Format(PyExc_TypeError, "expected str or bytes, not %s", Py_TYPE(text.ptr())->tp_name);
    throw nb::python_error();
  }
  Py_ssize_t size = 0;
  if (const char* data = PyUnicode_AsUTF8AndSize(text.ptr(), &size))
    return {data, static_cast<std::size_t>(size)};
  PyErr_Clear();
  return ToBytes(OrThrow(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape")));
}

nb::str ToText(std::string_view bytes) {
  const auto size = static_cast<Py_ssize_t>(bytes.size());
  return nb::borrow<nb::str>(OrThrow(PyUnicode_DecodeUTF8(bytes.data(), size, "surrogateescape")));
}

void Raise(const Error& error) {
  const nb::str message = ToText(error.message);
  if (error.code != 0) {
    PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.code, message).ptr());
  } else {
    PyErr_SetObject(PyExc_ValueError, message.ptr());
  }
  throw nb::python_error();
}

}  // namespace shunt::python
