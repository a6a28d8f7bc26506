import type { ERRORS } from "./constants.js";

export type ErrorName =
  | keyof typeof ERRORS
  | "SECURITY_ERR"
  | "WEBCL_BUDGET_EXCEEDED"
  | "WEBCL_CANCELLED"
  | "WEBCL_EXTENSION_NOT_ENABLED"
  | "WEBCL_IMPLEMENTATION_FAILURE";

export class WebCLException extends DOMException {
  /** The name of the error's constant, such as `INVALID_VALUE`. */
  declare readonly name: ErrorName;

  constructor(name: ErrorName, message: string) {
    super(message, name);
  }
}

/** @internal */
export function fail(name: ErrorName, message: string): never {
  throw new WebCLException(name, message);
}

/** @internal Reports what a user's callback throws as uncaught, without disturbing its caller. */
export function callSafely(callback: () => void): void {
  try {
    callback();
  } catch (error) {
    setTimeout(() => {
      throw error;
    });
  }
}
