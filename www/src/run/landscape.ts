/** Draws hills at sunset, for kernels that read a picture. */
export function landscape(width: number, height: number): ImageData {
  const drawing = new OffscreenCanvas(width, height).getContext("2d", {
    willReadFrequently: true,
  }) as OffscreenCanvasRenderingContext2D;
  const sky = drawing.createLinearGradient(0, 0, 0, 0.7 * height);
  for (const [at, colour] of ["#27306e", "#d0578a", "#ffc56b"].entries()) sky.addColorStop(at / 2, colour);
  drawing.fillStyle = sky;
  drawing.fillRect(0, 0, width, height);
  drawing.fillStyle = "#fff3c9";
  drawing.arc(0.66 * width, 0.38 * height, 0.14 * height, 0, 2 * Math.PI);
  drawing.fill();
  for (const [layer, colour] of ["#a0527f", "#683c73", "#372a58", "#15152f"].entries()) {
    drawing.fillStyle = colour;
    drawing.beginPath();
    for (let x = 0; x <= 1.01; x += 0.01) {
      const ridge = 0.06 * Math.sin(7 * x + 2.3 * layer) + 0.02 * Math.sin(23 * x + 5 * layer);
      drawing.lineTo(x * width, (0.55 + 0.11 * layer + ridge) * height);
    }
    drawing.lineTo(width, height);
    drawing.lineTo(0, height);
    drawing.fill();
  }
  return drawing.getImageData(0, 0, width, height);
}
