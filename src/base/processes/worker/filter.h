#pragma once

namespace shunt {

enum class WorkerNeeds : bool { kNothingMore, kNodeJs };

// Takes away all but computing, and tells the parent. It exits if it cannot.
void ConfineWorker(WorkerNeeds needs);

}  // namespace shunt
