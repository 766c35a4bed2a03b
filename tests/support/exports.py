"""Decoding of exported pages, whose compressed payloads a plain text search would miss."""

import base64
import json
import re
import zlib
from html import unescape

from plotly.offline import get_plotlyjs

from engine.views.player.page import player_head

_PAYLOAD = re.compile(r'<script type="application/json">(.*?)</script>')


def decode_graph(compressed_json):
    return json.loads(zlib.decompress(base64.b64decode(compressed_json)))


def decode_views(html):
    """Return each player's payload, with its nested JSON decoded."""
    views = [json.loads(text) for text in _PAYLOAD.findall(html)]
    for view in views:
        view["graph"] = decode_graph(view["graph"])
        view["scene"] = json.loads(view["scene"])
        view["encodings"] = json.loads(view["encodings"])
    return views


def decode_contents(html):
    """Return the decoded payloads as one string. The page must contain a player."""
    views = decode_views(html)
    assert views
    return str(views)


def extract_text(html):
    """Return all of the page but its bundled libraries: markup, Plotly JSON and decoded player payloads."""
    markup = _PAYLOAD.sub("", html.replace(get_plotlyjs(), "").replace(player_head(), ""))
    markup = re.sub(r"\\u([0-9a-f]{4})", lambda match: chr(int(match[1], 16)), markup)
    return unescape(markup) + str(decode_views(html))
