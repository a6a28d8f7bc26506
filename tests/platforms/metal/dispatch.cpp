// Runs one dispatch of the shader that it is linked with. Each invocation of a workgroup is a coroutine.
//
// The arguments are the numbers of workgroups in x, y and z, and then each binding's size. Standard input has the
// bindings' bytes, and standard output gets them afterwards.

#include "dispatch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

static const int MAX_BINDINGS = 32, MAX_VARIABLES = 32, MAX_INVOCATIONS = 1024;
static const size_t VARIABLE_BYTES = 32 << 10, STACK_BYTES = 256 << 10;

struct Coroutine {
  Invocation invocation;
  ucontext_t context;
  bool has_ended;
  char stack[STACK_BYTES];
};

static Coroutine coroutines[MAX_INVOCATIONS], *running;
static ucontext_t scheduler;

void await_workgroup() { swapcontext(&running->context, &scheduler); }

static void run_invocation() {
  invoke(running->invocation);
  running->has_ended = true;
}

static void run_workgroup(Invocation invocation) {
  // Metal does not zero workgroup memory, and a browser makes it do so, as WebGPU requires.
  for (int at = 0; at < MAX_VARIABLES; at++) memset(invocation.variables[at].bytes, 0, VARIABLE_BYTES);
  unsigned count = workgroup_size[0] * workgroup_size[1] * workgroup_size[2];
  for (unsigned index = 0; index < count; index++) {
    invocation.local_index = index;
    for (unsigned axis = 0, rest = index; axis < 3; rest /= workgroup_size[axis++]) {
      invocation.local_id[axis] = rest % workgroup_size[axis];
      invocation.global_id[axis] = invocation.group_id[axis] * workgroup_size[axis] + invocation.local_id[axis];
    }
    Coroutine &coroutine = coroutines[index];
    coroutine.invocation = invocation;
    coroutine.has_ended = false;
    getcontext(&coroutine.context);
    coroutine.context.uc_stack.ss_sp = coroutine.stack;
    coroutine.context.uc_stack.ss_size = STACK_BYTES;
    coroutine.context.uc_link = &scheduler;
    makecontext(&coroutine.context, run_invocation, 0);
  }
  for (unsigned left = count; left > 0;) {
    for (running = coroutines; running < coroutines + count; running++) {
      if (running->has_ended) continue;
      swapcontext(&scheduler, &running->context);
      left -= running->has_ended;
    }
  }
}

int main(int count, char **arguments) {
  static Memory buffers[MAX_BINDINGS], variables[MAX_VARIABLES];
  Invocation invocation = {buffers, variables};
  for (int axis = 0; axis < 3; axis++) invocation.group_count[axis] = atoi(arguments[1 + axis]);
  char **sizes = arguments + 4;
  int bindings = count - 4;
  for (int at = 0; at < bindings; at++) {
    size_t size = atol(sizes[at]);
    buffers[at].bytes = (char *)malloc(size);
    if (fread(buffers[at].bytes, 1, size, stdin) != size) return 1;
  }
  for (Memory &variable : variables) variable.bytes = (char *)malloc(VARIABLE_BYTES);

  unsigned *id = invocation.group_id, *groups = invocation.group_count;
  for (id[2] = 0; id[2] < groups[2]; id[2]++)
    for (id[1] = 0; id[1] < groups[1]; id[1]++)
      for (id[0] = 0; id[0] < groups[0]; id[0]++) run_workgroup(invocation);

  for (int at = 0; at < bindings; at++) fwrite(buffers[at].bytes, 1, atol(sizes[at]), stdout);
}
