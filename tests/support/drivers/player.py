"""A Playwright driver for one graph view."""

from playwright.sync_api import expect

_READ_PIXEL = """(canvas, [x, y]) => {
    const { left, top } = canvas.getBoundingClientRect();
    return [...canvas.getContext("2d").getImageData(x - left, y - top, 1, 1).data];
}"""


class PlayerDriver:
    def __init__(self, page, index=0):
        self.page = page
        self.player = page.locator(".player").nth(index)
        self.expect_state()

    def expect_state(self, **attributes):
        """Wait until the player has the given `data-*` attributes and has finished drawing."""
        for name, value in {**attributes, "ready": "true"}.items():
            expect(self.player).to_have_attribute(f"data-{name}", str(value))

    def click_buttons(self, *names):
        for name in names:
            self.player.get_by_role("button", name=name, exact=True).click()

    def get_node_position(self, label):
        return self.player.evaluate("(player, label) => player.getNodePosition(label)", label)

    def get_viewport_center(self):
        box = self.player.locator(".viewport").bounding_box()
        return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}

    def get_pixel_color(self, layer, *labels):
        """Return the color of `layer` at the centroid of the nodes with `labels`, or None if it is transparent."""
        positions = [self.get_node_position(label) for label in labels]
        centroid = [sum(position[axis] for position in positions) / len(positions) for axis in "xy"]
        canvas = self.player.locator(f"canvas.{layer}-layer, .{layer}-layer canvas")
        *channels, alpha = canvas.evaluate(_READ_PIXEL, centroid)
        return f"#{bytes(channels).hex()}" if alpha else None

    def get_legend_counts(self):
        rows = self.player.locator(".legend li").all_inner_texts()
        return dict(row.split("\n") for row in rows)

    def select_encoding(self, channel, name):
        """Select the encoding `name` for the channel "color" or "size"."""
        self.player.locator(".encoding-menu summary").click()
        self.player.locator(f".{channel}-by").select_option(name)
        self.page.keyboard.press("Escape")

    def download(self, menu_item):
        """Click an item of the export menu, and return the download."""
        self.player.locator(".export-menu summary").click()
        with self.page.expect_download() as download:
            self.click_buttons(menu_item)
        return download.value
