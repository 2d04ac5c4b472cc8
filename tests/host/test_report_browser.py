# SPDX-License-Identifier: GPL-2.0-or-later
"""The layout of macreport's page in Chromium, on a desktop and on a phone."""

import base64
import json
import os
import shutil

import pytest
import result_files as files
from selenium import webdriver

from macbench.guest.host import require_packages
from macbench.report import cli

pytestmark = pytest.mark.slow

SCREENS = {"desktop": (1280, 800), "phone": (390, 844)}


def make_long_labels():
    """As in the wireguard preset, the labels differ only in their middle."""
    conditions = ({"assoc_size": "0", "in_place": "yes"}, {"assoc_size": "32"})
    return files.make_document(
        files.make_row(f"lib:chacha20poly1305_sg_inplace{index}", size, size + 500.0,
                       operation=operation, conditions=conditions[index])
        for index, operation in enumerate(("encrypt", "decrypt"))
        for size in (16, 64, 576, 1420)
    )  # fmt: skip


FACTORIES = (
    files.make_survey, files.make_ranked_sweep, files.make_comparison, files.make_traced_result,
    files.make_advice, make_long_labels,
)  # fmt: skip
CHROMIUM_FLAGS = (
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update",
)  # fmt: skip
MEASURE_LAYOUT = """
const getBox = selector => document.querySelector(selector).getBoundingClientRect().toJSON();
const image = document.querySelector("#summary img");
return {
    page_width: document.documentElement.scrollWidth,
    sentence: getBox("#summary > p"),
    image: getBox("#summary img"),
    image_scale: image.clientWidth / image.naturalWidth,
    broken_images: [...document.images].filter(i => !i.naturalWidth).map(i => i.alt),
    broken_links: [...document.links].filter(a => !document.querySelector(a.hash)).map(a => a.hash),
};
"""
FIND_OVERLAPPING_TEXT = """
document.body.innerHTML = arguments[0];
const boxes = [...document.querySelectorAll("text")].map(
    element => [element.textContent, element.getBoundingClientRect()]);
// The boxes of adjacent lines include their leading.
const tolerance = 4;
const overlaps = (a, b) => a.left + tolerance < b.right && b.left + tolerance < a.right &&
    a.top + tolerance < b.bottom && b.top + tolerance < a.bottom;
return boxes.flatMap(([text, box], index) => boxes.slice(0, index)
    .filter(([, other]) => overlaps(box, other)).map(([otherText]) => [text, otherText]));
"""


@pytest.fixture(scope="module")
def browser():
    require_packages("browser")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in (*CHROMIUM_FLAGS, *(["--no-sandbox"] if os.geteuid() == 0 else [])):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


@pytest.fixture(scope="module", params=FACTORIES)
def page_url(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "result.json"
    path.write_text(json.dumps(request.param()))
    assert cli.main([str(path)]) == 0
    return path.with_suffix(".html").as_uri()


@pytest.mark.parametrize("screen", SCREENS)
def test_the_summary_fits_the_first_screen(browser, page_url, screen):
    width, height = SCREENS[screen]
    device = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": screen == "phone"}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", device)
    browser.get(page_url)
    layout = browser.execute_script(MEASURE_LAYOUT)
    assert layout["page_width"] <= width
    assert layout["sentence"]["bottom"] <= layout["image"]["top"]
    assert layout["image"]["bottom"] <= height
    assert layout["image"]["right"] <= width
    assert layout["image_scale"] > 0.8, "the figure's text is too small to read"
    assert layout["broken_images"] == layout["broken_links"] == []
    assert browser.get_log("browser") == []

    source = browser.execute_script('return document.querySelector("#summary img").currentSrc')
    svg = base64.b64decode(source.partition("base64,")[2]).decode()
    assert "…" not in svg, "a label is elided"
    assert browser.execute_script(FIND_OVERLAPPING_TEXT, svg) == []
