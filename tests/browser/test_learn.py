import re

from PIL import Image
from playwright.sync_api import expect

from engine.lessons.catalogue import LESSONS
from engine.lessons.game import create_game
from tests.support.drivers.browser import BrowserDriver

# For each lesson, the title of a graph view and one of its legend entries.
GRAPH_VIEWS = {
    "tipping": ("A typical run", "Infected"),
    "messages": ("A typical run", "Music fans"),
    "centre": ("A typical snapshot", "Has heard"),
    "reviews": ("A typical LT-PS run", "Inhibited"),
    "blocking": ("Hubs", "Blocked"),
}


def expect_lesson_in_viewport(page):
    expect(page.locator(".st-key-lesson")).to_be_in_viewport(ratio=1)


def select_option(page, label):
    page.get_by_test_id("stButtonGroup").get_by_text(label, exact=True).click()


def test_each_lesson_responds_to_its_control_and_fits_720p(page, serve):
    page.emulate_media(reduced_motion="reduce")
    driver = BrowserDriver(page, f"{serve('app.py')}/Learn")
    for number, (key, lesson) in enumerate(LESSONS.items(), start=1):
        select_option(page, f"{number}. {lesson.short_title}")
        expect(page).to_have_url(re.compile(f"lesson={key}"))
        driver.expect_summary(re.escape(lesson.question))
        driver.get_player("learn")
        expect_lesson_in_viewport(page)
        page.locator(".st-key-learn-choice-0 button").click()
        expect(page.get_by_test_id("stAlert")).to_contain_text(re.compile("Right|Not quite"))
        driver.expect_idle()

        summary = page.locator(".lead")
        default_answer = summary.inner_text()
        page.get_by_role("slider", name=lesson.control_label).press("ArrowRight" if key == "messages" else "ArrowLeft")
        expect(summary).not_to_have_text(default_answer)
        view_title, legend_entry = GRAPH_VIEWS[key]
        select_option(page, view_title)
        expect(driver.get_player("learn")).to_contain_text(legend_entry)
        expect_lesson_in_viewport(page)
        select_option(page, "Chart")
        expect(page.locator(".xtitle")).to_have_text(lesson.control_label)
        expect_lesson_in_viewport(page)

    page.locator(".js-plotly-plot").hover()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download plot as a PNG").click()
    assert Image.open(download.value.path()).width >= 1280


def test_game_reveals_source_only_after_guess_by_mouse_or_keyboard(page, serve):
    game = create_game(rng=1)
    first_round, second_round = game.rounds[:2]
    driver = BrowserDriver(page, f"{serve('app.py')}/Learn?lesson=game")

    def click_node(node_id):
        page.mouse.click(**driver.get_player("learn").evaluate("(player, id) => player.getNodePosition(id)", node_id))

    driver.expect_summary(re.escape(first_round.question))
    expect(driver.get_player("learn")).to_have_attribute("data-markers", "[]")
    click_node(next(node_id for node_id in game.network.ids if node_id not in first_round.suspects))
    expect(page.get_by_test_id("stAlert")).to_contain_text("has not seen the post")
    driver.expect_idle()
    expect_lesson_in_viewport(page)

    click_node(first_round.source)
    driver.expect_summary(re.escape(first_round.describe_result(first_round.source)))
    expect(driver.get_player("learn")).to_have_attribute("data-markers", re.compile("True source"))
    expect(page.locator("tr", has_text="You")).to_contain_text(re.compile(r"3\s*3$"))
    expect_lesson_in_viewport(page)

    page.locator(".st-key-learn-next-round button").press("Enter")
    driver.expect_summary(re.escape(second_round.question))
    page.locator(f".st-key-learn-suspect-{second_round.cascade.infected[1]} button").press("Enter")
    driver.expect_summary(f"It was {second_round.source}, 1 link from your suspect")
    expect(page.locator("tr", has_text="You")).to_contain_text(re.compile(r"1\s*4$"))
