/** The build supplies this module, which is the wasm in base64. */
declare module "webcl-wgpu:module" {
  const text: string;
  export default text;
}
