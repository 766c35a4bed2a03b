// The Streamlit component that hosts the player. Streamlit may call it again at any time, or with a new element.

import { decodeGraph } from "../model/graph.js";
import { Player } from "../player.js";
import { getChannel, updateChannel } from "./channel.js";

const mountsByRoot = new WeakMap();

/** Mount a player unless one already shows the graph, and return the cleanup function. */
export default async function renderGraphComponent({ parentElement, data }) {
  const root = parentElement.querySelector(".player");
  root.style.setProperty("--height", `${data.height}px`);
  if (mountsByRoot.get(root)?.graphId !== data.graphId) {
    mountsByRoot.get(root)?.unmount();
    mountsByRoot.set(root, createMount(root, data));
  }
  const mount = mountsByRoot.get(root);
  await mount.ready;
  mount.player?.updateTheme();
  return mount.unmount;
}

function createMount(root, { channelId, graphId, compressedGraph }) {
  const channel = getChannel(channelId);
  const mount = { graphId, player: null };
  mount.ready = decodeGraph(compressedGraph).then((graph) => {
    if (mountsByRoot.get(root) !== mount) return; // replaced while decoding
    const savedState = channel.savedState?.graphId === graphId ? channel.savedState : {};
    mount.player = new Player(root, graph, savedState);
    updateChannel(channelId, { mount });
  });
  mount.unmount = () => {
    if (mountsByRoot.get(root) === mount) mountsByRoot.delete(root);
    if (!mount.player) return;
    channel.savedState = { ...mount.player.getState(), graphId };
    if (channel.mount === mount) channel.mount = null;
    mount.player.dispose();
    mount.player = null;
  };
  return mount;
}
