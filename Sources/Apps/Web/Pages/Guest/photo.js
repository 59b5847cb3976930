import { t } from "./language.js";

const SIDE = 320;
// The host takes 64 KiB, which is this much base64.
const MOST_CHARACTERS = 87_000;

/**
 * A small square JPEG in base64. Drawing it anew leaves its metadata behind, which may hold a location.
 * @param {Blob} file
 */
export async function scaledPhoto(file) {
  // Not createImageBitmap, with which Safari 15 ignores how the camera was held.
  const image = Object.assign(new Image(), { src: URL.createObjectURL(file) });
  try {
    await new Promise((resolve, reject) => {
      image.onload = resolve;
      image.onerror = () => reject(new Error(t("This phone can’t read that picture. Try a JPEG or PNG.")));
    });
    const side = Math.min(image.width, image.height);
    const size = Math.min(side, SIDE);
    const scale = size / side;
    const canvas = Object.assign(document.createElement("canvas"), { width: size, height: size });
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    context.fillStyle = "#fff";
    context.fillRect(0, 0, size, size);
    context.imageSmoothingQuality = "high";
    const [width, height] = [image.width * scale, image.height * scale];
    context.drawImage(image, (size - width) / 2, (size - height) / 2, width, height);
    const versions = [0.85, 0.3].map((quality) => canvas.toDataURL("image/jpeg", quality).split(",")[1]);
    return versions[0].length <= MOST_CHARACTERS ? versions[0] : versions[1];
  } finally {
    URL.revokeObjectURL(image.src);
  }
}
