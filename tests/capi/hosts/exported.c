// JavaScript calls a function that waits, after `main` has returned. It is only for Emscripten.
#include "host.h"
#include <emscripten.h>
#include <unistd.h>

EMSCRIPTEN_KEEPALIVE int read_back(int value) {
  cl_mem buffer = buffer_of(4, &value);
  int_at(buffer, 0);
  // A call that comes so late would let the event loop run, if it could.
  usleep(50000);
  return int_at(buffer, 0);
}

int main(void) {
  set_up();
  EM_ASM(setTimeout(() => out(_read_back(7))));
  emscripten_exit_with_live_runtime();
}
