// The bar below the graph: play, step, seek and speed.

import { formatFrameTime } from "../model/cascade.js";
import { createListenerScope } from "../utils/dom.js";

const STEP_BY_KEY = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };

export class PlaybackControls {
  #bar;
  #playButton;
  #seekBar;
  #timeDisplay;
  #speedSelect;
  #playhead = null;

  constructor(root, signal) {
    this.#bar = root.querySelector(".controls");
    this.#playButton = root.querySelector(".play");
    this.#seekBar = root.querySelector(".seek-bar");
    this.#timeDisplay = root.querySelector(".time");
    this.#speedSelect = root.querySelector(".speed");
    const addListener = createListenerScope(root, signal);
    addListener(".play", "click", () => this.#playhead.togglePlayback());
    addListener(".step-back", "click", () => this.#playhead.stepBy(-1));
    addListener(".step-forward", "click", () => this.#playhead.stepBy(1));
    addListener(".speed", "change", () => this.#applySpeed());
    addListener(".seek-bar", "input", () => this.#playhead.seekTo(this.#seekBar.value / this.#seekBar.max));
    addListener(".seek-bar", "keydown", (event) => {
      if (!(event.key in STEP_BY_KEY)) return;
      event.preventDefault();
      this.#playhead.stepBy(STEP_BY_KEY[event.key]);
    });
  }

  /** Bind the controls to `playhead`, or hide them if it is null. */
  setPlayhead(playhead) {
    this.#playhead = playhead;
    this.#bar.hidden = !playhead;
    if (!playhead) return;
    this.#applySpeed();
    // Reserve the width of the longest time, so that the seek bar keeps its length.
    const { cascade } = playhead;
    const maxLength = Math.max(...cascade.times.map((_, frame) => formatFrameTime(cascade, frame).length));
    this.#timeDisplay.style.minWidth = `${0.92 * maxLength}ch`;
  }

  update() {
    const { cascade, frame, position, isPlaying } = this.#playhead;
    const time = formatFrameTime(cascade, frame);
    this.#timeDisplay.textContent = time;
    this.#seekBar.ariaValueText = time;
    this.#seekBar.value = position * this.#seekBar.max;
    this.#seekBar.style.setProperty("--played-width", `calc(8px + ${position} * (100% - 16px))`);
    const action = isPlaying ? "Pause" : "Play";
    this.#playButton.ariaLabel = action;
    this.#playButton.title = action;
  }

  #applySpeed() {
    this.#playhead.speed = Number(this.#speedSelect.value);
  }
}
