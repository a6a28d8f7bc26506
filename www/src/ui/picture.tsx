// A buffer as a picture, over which the pointer or the arrow keys move the mouse.

import { useLayoutEffect, useRef } from "preact/hooks";
import { mouseIn } from "../pointer.js";
import { result } from "../state/result.js";
import { moveMouse } from "../state/stage.js";

const KEY_STEP = 0.05;
/** A picture narrower than this shows its pixels as squares. */
const SMALL_WIDTH = 200;
const ARROWS: Record<string, [number, number] | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

function onKeyDown(event: KeyboardEvent): void {
  const arrow = ARROWS[event.key];
  const mouse = result.value?.moment.mouse;
  if (!arrow || !mouse) return;
  event.preventDefault();
  moveMouse([mouse[0] + KEY_STEP * arrow[0], mouse[1] + KEY_STEP * arrow[1]]);
}

export function Picture({ name, bitmap }: { name: string; bitmap: ImageBitmap }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    const { width, height } = bitmap;
    if (!canvas.current || width === 0) return;
    Object.assign(canvas.current, { width, height });
    canvas.current.classList.toggle("small", width < SMALL_WIDTH);
    canvas.current.getContext("bitmaprenderer")?.transferFromImageBitmap(bitmap);
  }, [bitmap]);
  return (
    <canvas
      id="picture"
      ref={canvas}
      role="img"
      aria-label={`${name} as a picture`}
      tabIndex={0}
      onKeyDown={onKeyDown}
      onPointerMove={(event) => moveMouse(mouseIn(event.currentTarget, event))}
    />
  );
}
