/** Only the end of long output is kept. */
export const MAX_PRINTED = 100_000;
