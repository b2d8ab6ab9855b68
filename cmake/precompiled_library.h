// What most files of the library include, beside the standard headers.

#include "base/task.h"
#include "base/text.h"
#include "base/wait.h"
#include "command/spec.h"
#include "precompiled.h"
