/** The wasm module in base64, which the build supplies. */
declare module "webcl-wgpu:module" {
  const text: string;
  export default text;
}
