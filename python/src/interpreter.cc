#include "interpreter.h"

#include <cxxabi.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <stdexcept>
#include <thread>
#include <tuple>
#include <vector>

#include "interrupt.h"
#include "shunt/session.h"

namespace shunt::python {
namespace {

// These describe the process, as the interpreter's own state does.
PyObject* dispatcher = nullptr;  // A weak reference.
std::atomic<bool> abandoned = false;
int fork_count = 0;
std::mutex* gil_queue = new std::mutex;
thread_local int callback_depth = 0;
// The GIL guards these.
PyObject* copy_context = nullptr;
PyObject* get_running_loop = nullptr;
std::int64_t last_tag = 0;
auto& origins = *new std::vector<const Origin*>;  // By rising tag.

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

// Each thread that waits for the GIL wakes every 5 ms, and hundreds of them leave no time for work.
// So ours queue here, and only the first waits for the GIL. The main thread goes ahead: it usually
// runs the event loop, and at exit the queue may never move again.
template <typename Step>
auto TakeGil(Step step) {
  std::unique_lock queued(*gil_queue, std::defer_lock);
  if (!Interruptible::IsMainThread()) queued.lock();
  return SleepIfExiting(step);
}

class InCallback {
 public:
  InCallback() : state_(TakeGil(PyGILState_Ensure)) { ++callback_depth; }
  ~InCallback() {
    --callback_depth;
    PyGILState_Release(state_);
  }
  InCallback(const InCallback&) = delete;
  InCallback& operator=(const InCallback&) = delete;

 private:
  PyGILState_STATE state_;
};

bool IsExiting() { return abandoned || Py_IsInitialized() == 0; }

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
  copy_context =
      nb::object(nb::module_::import_("contextvars").attr("copy_context")).release().ptr();
  get_running_loop =
      nb::object(nb::module_::import_("asyncio").attr("_get_running_loop")).release().ptr();
  pthread_atfork(nullptr, nullptr, [] {
    ++fork_count;
    gil_queue = new std::mutex;
  });
}

void WithPython(const std::function<void()>& exchange) {
  if (IsExiting()) throw std::runtime_error("Python is exiting");
  const InCallback callback;
  try {
    exchange();
  } catch (const nb::python_error& error) {
    throw std::runtime_error(Describe(error));
  }
}

nb::object Dispatch(CallbackId id, const nb::tuple& arguments) {
  const nb::object dispatch = nb::handle(dispatcher)();
  const nb::tuple pair = nb::make_tuple(id, arguments);
  return OrThrow(SleepIfExiting([&] { return PyObject_CallObject(dispatch.ptr(), pair.ptr()); }));
}

Origin::Origin(bool blocks)
    : context_(copy_context != nullptr ? nb::handle(copy_context)() : nb::none()),
      blocked_loop_(blocks && get_running_loop != nullptr ? nb::handle(get_running_loop)()
                                                          : nb::none()),
      tag_(++last_tag) {
  origins.push_back(this);
}

Origin::~Origin() { origins.erase(std::ranges::lower_bound(origins, tag_, {}, &Origin::tag)); }

nb::object Origin::OfCaller() {
  const auto found = std::ranges::lower_bound(origins, CallerTag(), {}, &Origin::tag);
  if (found == origins.end() || (*found)->tag_ != CallerTag()) return nb::none();
  return nb::make_tuple((*found)->context_, (*found)->blocked_loop_);
}

WithoutGil::~WithoutGil() {
  TakeGil([this] { PyEval_RestoreThread(state_); });
}

void CloseForExit(std::function<void()> close, std::chrono::seconds patience) {
  const WithoutGil released;
  std::packaged_task<void()> task(std::move(close));
  const std::future<void> closed = task.get_future();
  std::thread(std::move(task)).detach();
  if (closed.wait_for(patience) == std::future_status::timeout) abandoned = true;
}

void StartThread(nb::callable body) {
  std::thread([body = body.release()] {
    if (IsExiting()) return;
    const InCallback callback;
    PyObject* none = SleepIfExiting([&] { return PyObject_CallNoArgs(body.ptr()); });
    if (none == nullptr) PyErr_WriteUnraisable(body.ptr());
    Py_XDECREF(none);
    body.dec_ref();
  }).detach();
}

void Doorbell::Ring() {
  const std::lock_guard lock(mutex_);
  is_rung_ = true;
  rung_.notify_one();
}

void Doorbell::Wait(double seconds) {
  constexpr std::chrono::milliseconds kLongestNap{100};
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  const WithoutGil released;
  for (std::chrono::milliseconds nap{10}; !CallerStopped(); nap = std::min(2 * nap, kLongestNap)) {
    std::unique_lock lock(mutex_);
    if (rung_.wait_for(lock, nap, [this] { return std::exchange(is_rung_, false); })) return;
    if (std::chrono::steady_clock::now() >= deadline) return;
  }
}

void Doorbell::Idle(double seconds) {
  const WithoutGil released;
  std::unique_lock lock(mutex_);
  rung_.wait_for(lock, std::chrono::duration<double>(seconds),
                 [this] { return std::exchange(is_rung_, false); });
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
    PyErr_Format(PyExc_TypeError, "expected str or bytes, not %s", nb::inst_name(text).c_str());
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

void Raise(const Error& error, RaiseAs kind) {
  const nb::str message = ToText(error.message);
  if (kind == RaiseAs::kOsError) {
    PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.code, message).ptr());
  } else {
    PyErr_SetObject(PyExc_ValueError, message.ptr());
  }
  throw nb::python_error();
}

}  // namespace shunt::python
