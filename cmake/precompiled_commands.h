// What most commands include, beside the standard headers.

#include "base/tasks/task.h"
#include "base/tasks/wait.h"
#include "base/text/text.h"
#include "precompiled.h"
#include "toolkit/spec.h"
