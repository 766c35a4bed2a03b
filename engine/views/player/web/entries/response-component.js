// The invisible Streamlit component that carries the player's requests and the server's responses.

import { updateChannel } from "./channel.js";

export default function renderResponseComponent({ data, setStateValue }) {
  const sendRequest = (request) => setStateValue("request", { ...request, graphId: data.graphId });
  updateChannel(data.channelId, { response: { ...data, sendRequest } });
}
