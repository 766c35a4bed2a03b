// Connects the three Streamlit components of one graph view, which load separately and in any order.

// Each component has its own instance of this module, so the registry must be global.
const REGISTRY_KEY = Symbol.for("headwater.channels");

export function getChannel(channelId) {
  globalThis[REGISTRY_KEY] ??= new Map();
  const channels = globalThis[REGISTRY_KEY];
  if (!channels.has(channelId)) {
    channels.set(channelId, { mount: null, scene: null, response: null, savedState: null });
  }
  return channels.get(channelId);
}

/** Store `changes` in the channel, and pass the latest scene and response to the player if they are for its graph. */
export function updateChannel(channelId, changes) {
  const { mount, scene, response } = Object.assign(getChannel(channelId), changes);
  if (!mount || scene?.graphId !== mount.graphId) return;
  mount.player.setScene(scene);
  if (response?.graphId === mount.graphId) mount.player.handleResponse(response);
}
