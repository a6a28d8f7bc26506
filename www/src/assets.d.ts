/** Vite imports a file's text this way. */
declare module "*?raw" {
  const text: string;
  export default text;
}

/** And its address this way. */
declare module "*?url" {
  const url: string;
  export default url;
}
