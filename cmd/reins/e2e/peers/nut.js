// Does one job with nut.js for each line of input, and prints how many milliseconds it took.
import { createInterface } from "node:readline";
import { keyboard, screen } from "@computer-use/nut-js";
import sharp from "sharp";

keyboard.config.autoDelayMs = 0;

for await (const line of createInterface({ input: process.stdin })) {
  const { format, width, height, text } = JSON.parse(line);
  const began = performance.now();
  if (text) {
    await keyboard.type(text);
  } else {
    const frame = await screen.grab();
    const raw = { width: frame.width, height: frame.height, channels: frame.channels };
    // Red and blue stay swapped, which spares the peer some work.
    await sharp(frame.data, { raw }).removeAlpha().resize(width, height).toFormat(format).toBuffer();
  }
  console.log(performance.now() - began);
}
