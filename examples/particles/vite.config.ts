import webcl from "webcl-wgpu/vite";

export default { base: "./", plugins: [webcl()] };
