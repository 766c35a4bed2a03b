// The invisible Streamlit component that passes each scene to the player, and reports clicks on nodes.

import { updateChannel } from "./channel.js";

export default function renderSceneComponent({ data, setTriggerValue }) {
  const onClick = data.isClickable ? (node) => setTriggerValue("click", { graphId: data.graphId, node }) : null;
  updateChannel(data.channelId, { scene: { ...data, onClick } });
}
