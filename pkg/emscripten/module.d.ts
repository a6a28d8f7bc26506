/** The build supplies this module, which is the driver's wasm, compressed with gzip, in base64. */
declare module "webcl-wgpu:module" {
  const text: string;
  export default text;
}
