import { translate } from "webcl-wgpu";
import { expose } from "./remote.js";

const api = { translate };
export type Compiler = typeof api;
expose(api);
