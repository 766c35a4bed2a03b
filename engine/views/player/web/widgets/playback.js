// Playback of the scene's cascade: owns the playhead, and updates everything that depends on the current frame.

import { Playhead } from "../model/playhead.js";
import { drawCurve } from "../rendering/curve.js";
import { prefersReducedMotion } from "../utils/dom.js";
import { PlaybackControls } from "./playback-controls.js";

const DATA_ATTRIBUTES = ["cascade", "frame", "time", "infected", "playing"];

export class Playback {
  /** Null if the scene has no cascade. */
  playhead = null;
  #player;
  #controls;
  #curveCanvas;
  #curveSize;
  #displayedFrame = -1;
  #savedState;

  /** `savedState` is the result of `getState` on a previous player, and applies only to the first cascade loaded. */
  constructor(player, savedState, signal) {
    this.#player = player;
    this.#savedState = savedState;
    this.#controls = new PlaybackControls(player.root, signal);
    this.#curveCanvas = player.root.querySelector(".curve");
  }

  /** Load the scene's cascade, and return whether it differs from the current one, which otherwise keeps playing. */
  loadScene({ cascade, autoplay }) {
    const hasChanged = cascade?.id !== this.playhead?.cascade.id;
    if (hasChanged) this.#replacePlayhead(cascade, autoplay);
    this.#controls.setPlayhead(this.playhead);
    return hasChanged;
  }

  /** Cache the size of the curve, so that drawing a frame does not force a layout. */
  measureCurve() {
    this.#curveSize = { width: this.#curveCanvas.clientWidth, height: this.#curveCanvas.clientHeight };
  }

  /** Draw the current frame, even if it has not changed. */
  redrawFrame() {
    this.#displayedFrame = -1;
    this.#drawFrame();
  }

  getState() {
    const { playhead } = this;
    return playhead && { cascadeId: playhead.cascade.id, position: playhead.position, isPlaying: playhead.isPlaying };
  }

  dispose() {
    this.playhead?.dispose();
  }

  #replacePlayhead(cascade, autoplay) {
    const savedState = this.#savedState;
    this.#savedState = null;
    this.playhead?.dispose();
    this.playhead = cascade && new Playhead(cascade, () => this.#drawFrame());
    if (!cascade) {
      for (const name of DATA_ATTRIBUTES) delete this.#player.root.dataset[name];
    } else if (savedState?.cascadeId === cascade.id) {
      this.playhead.position = savedState.position;
      if (savedState.isPlaying) this.playhead.play();
    } else if (autoplay && !prefersReducedMotion()) {
      this.playhead.play();
    }
  }

  #drawFrame() {
    const { root, renderer, legend, inspector } = this.#player;
    if (!this.playhead || !renderer.drawnProjection) return;
    const { cascade, frame, isPlaying } = this.playhead;
    renderer.drawCascade(this.playhead);
    this.#controls.update();
    root.dataset.playing = isPlaying;
    if (frame === this.#displayedFrame) return;
    this.#displayedFrame = frame;
    legend.updateCounts(frame);
    drawCurve(this.#curveCanvas, this.#curveSize, cascade, frame, renderer.theme);
    inspector.updateTooltip();
    Object.assign(root.dataset, {
      cascade: cascade.id,
      frame,
      time: cascade.times[frame],
      infected: cascade.infectedCounts[frame],
    });
  }
}
