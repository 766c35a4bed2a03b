// Export of the view as an image or a video.

import { Playhead } from "../model/playhead.js";
import { downloadFile } from "./download.js";
import { Slide } from "./slide.js";

// In order of preference: presentation software supports MP4 most widely.
const VIDEO_MIME_TYPES = ["video/mp4;codecs=avc1", "video/webm;codecs=vp8", "video/webm"];
const FRAMES_PER_SECOND = 30;
const HOLD_MS = 700; // on the first frame and on the last

export function exportImage(player) {
  const slide = new Slide(player, 2);
  slide.draw(player.playhead);
  slide.canvas.toBlob((image) => downloadFile("headwater.png", image, image.type));
}

/** Record one offscreen playback at the selected speed. `onProgress` receives the completed fraction. */
export async function exportVideo(player, onProgress) {
  const slide = new Slide(player, 1);
  const playhead = new Playhead(player.scene.cascade);
  playhead.position = 0;
  playhead.speed = player.playhead.speed;
  player.playhead.pause();

  async function drawWhile(condition) {
    do {
      slide.draw(playhead);
      onProgress(playhead.position);
      await new Promise(requestAnimationFrame);
    } while (condition());
  }

  function holdFrame() {
    const deadline = performance.now() + HOLD_MS;
    return drawWhile(() => performance.now() < deadline);
  }

  slide.draw(playhead);
  const recorder = startRecording(slide.canvas);
  await holdFrame();
  playhead.play();
  await drawWhile(() => playhead.isPlaying);
  await holdFrame();
  recorder.stop();
}

/** Return a running recorder that downloads its video when it is stopped. */
function startRecording(canvas) {
  const mimeType = VIDEO_MIME_TYPES.find((type) => MediaRecorder.isTypeSupported(type));
  const extension = mimeType.includes("mp4") ? "mp4" : "webm";
  const recorder = new MediaRecorder(canvas.captureStream(FRAMES_PER_SECOND), { mimeType, videoBitsPerSecond: 8e6 });
  recorder.ondataavailable = ({ data }) => downloadFile(`headwater.${extension}`, data, mimeType);
  recorder.start();
  return recorder;
}
