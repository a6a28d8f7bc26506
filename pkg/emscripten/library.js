// OpenCL's functions, as a JavaScript library of Emscripten's. Each passes its arguments to `driver.ts`.
//
// emcc preprocesses this file, runs it while it links, and copies the text of the functions that the program uses.
// The build declares ENTRY_POINTS before it, from the driver's own list.

/** These calls may wait for a command. */
const WAITS = /^cl(Finish|WaitForEvents|GetEventInfo|Enqueue(Read|Write|Map))/;

// Some versions of Emscripten have these in the library, and the others define them always.
const optional = ["$addRunDependency", "$removeRunDependency"].filter((name) => LibraryManager.library[name]);

addToLibrary({
  $webclDriver: null,

  $webclStart__deps: [
    ...["$webclDriver", "$FS", "$wasmTable", "$handleException", "calloc", "free", "write", ...optional],
#if !PTHREADS
    "fflush",
#endif
    ...["$webclFollowProgram", "$ExitStatus", "emscripten_force_exit"],
  ],
  $webclStart__postset: () => {
    addAtExit("webclDriver.close();");
    addAtPostCtor("webclPhase.isRunning = true;");
    return "webclStart();";
  },
  $webclStart: () => {
#if PTHREADS
    if (ENVIRONMENT_IS_PTHREAD) return;
#endif
    const Driver = loadWebCLDriver();
    webclDriver = new Driver({
      member: (Module["webcl"] ??= {}),
      reachesEventLoop: {{{ Boolean(PTHREADS ? PROXY_TO_PTHREAD : ASYNCIFY) }}},
      defersCallbacks: {{{ Boolean(PROXY_TO_PTHREAD) }}},
      memory: () => wasmMemory.buffer,
      calloc: (count, size) => _calloc(count, size),
      free: (block) => _free(block),
      tableEntry: (index) => wasmTable.get(index),
      print(start, length) {
#if !PTHREADS
        // A thread may hold the stream's lock while it waits for this one. Whole lines are never held back anyway.
        _fflush(0);
#endif
        _write(1, start, length);
      },
      printError: (text) => err(text),
      readFile(path) {
        try {
          return FS.isFile(FS.stat(path).mode) ? FS.readFile(path) : undefined;
        } catch {
          return undefined;
        }
      },
      gl: () => (typeof GL === "undefined" ? undefined : GL),
      hasExited: () => ABORT,
      handleException(thrown) {
        try {
          // A suspended call keeps the runtime alive through an ordinary exit.
          if (thrown instanceof ExitStatus && !ABORT) _emscripten_force_exit(thrown.status);
          throw thrown;
        } catch (last) {
          handleException(last);
        }
      },
    });
    webclFollowProgram();
    addRunDependency("webcl");
    webclDriver.open().then(() => removeRunDependency("webcl"));
  },

  // A program runs from the end of its constructors to the start of its exit handlers.
  $webclPhase: { isRunning: false, isInMain: false },

  // Emscripten has no hook before the exit handlers, nor one for the end of a `main` that was suspended.
  $webclFollowProgram__deps: ["$webclPhase"],
  $webclFollowProgram: () => {
#if EXIT_RUNTIME
    const exit = exitRuntime;
    exitRuntime = () => {
      webclPhase.isRunning = false;
      exit();
    };
#endif
#if ASYNCIFY == 1 && HAS_MAIN
    const start = callMain;
    callMain = (args) => {
      webclPhase.isInMain = true;
      const result = start(args);
      webclPhase.isInMain = Boolean(Asyncify.currData);
      if (!webclPhase.isInMain) return result;
      // Asyncify would drop the result, and the program would always exit with zero.
      Asyncify.asyncPromiseHandlers = {
        resolve(status) {
          webclPhase.isInMain = false;
          EXITSTATUS = status;
        },
        reject(thrown) {
          webclPhase.isInMain = false;
          throw thrown;
        },
      };
    };
#endif
  },

  $webclMaySuspend: () => {
#if ASYNCIFY == 1
    // Asyncify keeps only one stack. A function that JavaScript calls would return early, which only a GPU is worth.
    return webclPhase.isRunning && !Asyncify.currData && (webclPhase.isInMain || Boolean(Module["webcl"].gpuDevice));
#else
    return webclPhase.isRunning && {{{ Boolean(ASYNCIFY) }}};
#endif
  },

  $webclCall__deps: [
    "$webclStart",
    "$webclMaySuspend",
    "$callUserCallback",
#if PTHREADS
    "$webclCallFromThread",
#endif
  ],
  $webclCall: (name, index, waits, words) => {
#if PTHREADS
    if (ENVIRONMENT_IS_PTHREAD) return webclCallFromThread(index, words);
#endif
#if ASYNCIFY == 1
    if (Asyncify.state === Asyncify.State.Rewinding) return Asyncify.handleSleep();
#endif
    const result = webclDriver.call(name, words, waits && webclMaySuspend());
#if ASYNCIFY == 1
    if (typeof result !== "number") {
      // The program goes on once the driver's module has returned, and `callUserCallback` lets it exit.
      return Asyncify.handleSleep((wakeUp) => {
        result.onEnd = (value) => queueMicrotask(() => ABORT || callUserCallback(() => wakeUp(value)));
      });
    }
#elif ASYNCIFY == 2
    if (typeof result !== "number") return Asyncify.handleSleep((wakeUp) => (result.onEnd = wakeUp));
#endif
    return result;
  },

#if PTHREADS
  // WebGPU's objects stay on the main thread. The caller sleeps on a slot of two words, which tell whether the call has
  // ended and its result. The arguments follow the slot, and each bit of `wide` marks one of 64 bits.
  $webclCallFromThread__deps: [
    ...["$webclCallForThread", "$webclBlock", "$webclAwaitCallbacks"],
    ...["$stackSave", "$stackAlloc", "$stackRestore"],
  ],
  $webclCallFromThread: (index, words) => {
    const top = stackSave();
    const address = stackAlloc(8 + 8 * words.length) >>> 0;
    const slot = new Int32Array(wasmMemory.buffer, address, 2).fill(0);
    new BigInt64Array(wasmMemory.buffer, address + 8).set(words.map(BigInt));
    const wide = words.reduce((bits, word, at) => bits | ((typeof word === "bigint") << at), 0);
    const isSuspended = webclCallForThread(index, address, words.length, wide);
#if PROXY_TO_PTHREAD
    Atomics.wait(slot, 0, 0);
    if (isSuspended) webclAwaitCallbacks();
#else
    // The main thread may be waiting for this one, and so not reach its event loop.
    while (Atomics.load(slot, 0) === 0) {
      webclBlock();
      Atomics.wait(slot, 0, 0, 1);
    }
#endif
    const result = slot[1];
    stackRestore(top);
    return result;
  },

  $webclNames: ENTRY_POINTS,
  $webclCallForThread__deps: ["$webclNames"],
  $webclCallForThread__proxy: "sync",
  $webclCallForThread: (index, address, count, wide) => {
    const stored = new BigInt64Array(wasmMemory.buffer, address + 8, count);
    const words = Array.from(stored, (word, at) => ((wide >> at) & 1 ? word : Number(word)));
    const end = (value) => {
      const slot = new Int32Array(wasmMemory.buffer, address, 2);
      slot[1] = value;
      Atomics.store(slot, 0, 1);
      Atomics.notify(slot, 0);
    };
    const result = webclDriver.call(webclNames[index], words, true);
    const isSuspended = typeof result !== "number";
    if (isSuspended) result.onEnd = end;
    else end(result);
    return Number(isSuspended);
  },

  // The main thread answers once it has run the callbacks that were due, or when one of them waits for a lock.
  $webclAwaitCallbacks__proxy: "sync",
  $webclAwaitCallbacks: () => {},

  $webclBlock__proxy: "sync",
  $webclBlock: () => webclDriver.block(),
#endif
});

for (const [index, name] of ENTRY_POINTS.entries()) {
  const waits = WAITS.test(name);
  addToLibrary({
    // emcc copies a function's text, so it cannot be a closure.
    [name]: eval(`(...words) => webclCall("${name}", ${index}, ${waits}, words)`),
    [`${name}__deps`]: ["$webclCall"],
    [`${name}__async`]: waits,
  });
}

// A function's address is an index into the program's table, which the driver's module cannot give.
addToLibrary({
  clGetExtensionFunctionAddress__deps: [
    ...["$UTF8ToString", "$addFunction", "clGetKernelSubGroupInfoKHR", "clGetGLContextInfoKHR"],
  ],
  clGetExtensionFunctionAddress: (name) => {
    switch (UTF8ToString(name >>> 0)) {
      case "clGetKernelSubGroupInfoKHR":
        return addFunction(_clGetKernelSubGroupInfoKHR, "iiiiiiiii");
      case "clGetGLContextInfoKHR":
        return addFunction(_clGetGLContextInfoKHR, "iiiiii");
      default:
        return 0;
    }
  },
  clGetExtensionFunctionAddressForPlatform__deps: ["clGetExtensionFunctionAddress"],
  clGetExtensionFunctionAddressForPlatform: (platform, name) => _clGetExtensionFunctionAddress(name),
});
