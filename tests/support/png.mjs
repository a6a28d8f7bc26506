import { crc32, deflateSync } from "node:zlib";

function chunk(type, data) {
  const whole = Buffer.concat([Buffer.alloc(4), Buffer.from(type), Buffer.from(data), Buffer.alloc(4)]);
  whole.writeUInt32BE(data.length);
  whole.writeUInt32BE(crc32(whole.subarray(4, -4)), whole.length - 4);
  return whole;
}

/** Encodes a PNG of one short row of RGBA. */
export function pngRow(bytes) {
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    chunk("IHDR", [0, 0, 0, bytes.length / 4, 0, 0, 0, 1, 8, 6, 0, 0, 0]),
    chunk("IDAT", deflateSync(Buffer.from([0, ...bytes]))),
    chunk("IEND", []),
  ]);
}
