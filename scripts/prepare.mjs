// npm runs this when it installs the package from a git URL, which has no built files. It also does after an
// install in the checkout itself, where there is nothing to do.

import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { root, run } from "../tests/support/tools.mjs";

if (resolve(process.env.INIT_CWD ?? "/") !== resolve(root) && !existsSync(join(root, "pkg/dist"))) {
  run(process.execPath, ["scripts/build.mjs"]);
}
