// The playback state of a cascade.

import { bisectRight, clamp } from "../utils/math.js";

const MAX_TICK_MS = 250; // keeps a hidden tab or a slow repaint from skipping frames

export class Playhead {
  /** From 0 to 1. `cascade.playbackPositions` maps it to a frame. */
  position = 1;
  isPlaying = false;
  speed = 1;
  #onChange;
  #animationFrameId;

  constructor(cascade, onChange = () => {}) {
    this.cascade = cascade;
    this.#onChange = onChange;
    this.lastFrame = cascade.playbackPositions.length - 1;
    this.durationSeconds = cascade.discreteTime
      ? clamp(0.9 * this.lastFrame, 1, 14)
      : clamp(0.5 * this.lastFrame, 1, 12);
  }

  get frame() {
    return bisectRight(this.cascade.playbackPositions, this.position) - 1;
  }

  seekTo(position) {
    this.position = position;
    this.pause();
  }

  stepBy(frameCount) {
    this.seekTo(this.cascade.playbackPositions[clamp(this.frame + frameCount, 0, this.lastFrame)]);
  }

  play() {
    if (this.isPlaying || this.lastFrame === 0) return;
    if (this.position >= 1) this.position = 0;
    this.isPlaying = true;
    let previousTimestamp = null;
    const handleTick = (timestamp) => {
      const elapsedSeconds = Math.min(timestamp - (previousTimestamp ?? timestamp), MAX_TICK_MS) / 1000;
      previousTimestamp = timestamp;
      this.position = Math.min(this.position + (elapsedSeconds * this.speed) / this.durationSeconds, 1);
      this.isPlaying = this.position < 1;
      if (this.isPlaying) this.#animationFrameId = requestAnimationFrame(handleTick);
      this.#onChange();
    };
    this.#animationFrameId = requestAnimationFrame(handleTick);
    this.#onChange();
  }

  pause() {
    cancelAnimationFrame(this.#animationFrameId);
    this.isPlaying = false;
    this.#onChange();
  }

  togglePlayback() {
    if (this.isPlaying) this.pause();
    else this.play();
  }

  dispose() {
    cancelAnimationFrame(this.#animationFrameId);
  }
}
