// The errors that the page expects, and the words in which any error is shown.

/** A request that cannot be carried out. The message is written for the user. */
export class UserError extends Error {
  /**
   * @param {string} message
   * @param {{kind?: string, settings?: boolean, resets_in_s?: number}} details
   *   `settings` says that a change in Settings may help, and `resets_in_s` when a limit will lift.
   */
  constructor(message, details = {}) {
    super(message);
    this.details = details;
  }
}

export class ConnectionError extends UserError {
  constructor() {
    super("The server cannot be reached. Check that glassloop is running, then try again.");
  }
}

/** Returns what to tell the user. An error that was not expected is also written to the console. */
export function describeError(error) {
  if (error instanceof UserError) return error.message;
  console.error(error);
  return "glassloop hit a bug of its own. The browser's console and the server's output have the details.";
}
