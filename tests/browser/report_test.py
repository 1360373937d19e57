"""Tests the HTML report in headless Chromium: report_test.py DRIFTGATE [FOLDER FOR SCREENSHOTS].

It needs Debian's chromium, chromium-driver and python3-selenium.
"""

import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import simulated
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

DRIFTGATE = Path(sys.argv[1]).resolve()
SCREENSHOTS = Path(sys.argv[2]) if len(sys.argv) > 2 else None


def write_page(folder, cases, commits):
    folder.mkdir()
    history = "".join(simulated.lines(cases, commits))
    for words, text in ((["import", "-"], history), (["report"], "")):
        command = [DRIFTGATE, *words, "--db", "history.db"]
        subprocess.run(command, input=text, text=True, cwd=folder, check=True)
    return (folder / "driftgate-report.html").as_uri()


class Report(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.small = write_page(folder / "small", 12, 120)
        cls.large = write_page(folder / "large", 2000, 16)
        options = webdriver.ChromeOptions()
        # Containers run as root, where Chromium's sandbox refuses to start.
        for flag in ("--headless=new", "--no-sandbox", "--disable-dev-shm-usage"):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        service = Service(shutil.which("chromedriver"))
        cls.browser = cls.enterClassContext(webdriver.Chrome(service=service, options=options))

    def tearDown(self):
        # A script's error would be here, and so would a request that the page's policy refused.
        self.assertEqual(self.browser.get_log("browser"), [])

    def load(self, page, scheme="light", width=1440):
        send = self.browser.execute_cdp_cmd
        media = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
        send("Emulation.setEmulatedMedia", media)
        screen = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        send("Emulation.setDeviceMetricsOverride", screen)
        self.browser.get("about:blank")
        self.browser.get(page)

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((one) => one.textContent)"
        return self.browser.execute_script(script, selector)

    def search(self, words):
        self.find("#search").send_keys(Keys.CONTROL, "a")
        self.find("#search").send_keys(words)
        return self.texts(".row .name")

    def test_the_worst_come_first_and_the_first_is_open(self):
        self.load(self.small)
        worst = ["attention/causal/n=512", "pointwise/add", simulated.HOSTILE]
        self.assertEqual(self.texts(".row .name")[:4], [*worst, "index/scalar_by_slice"])
        self.assertIn("Segmentation fault", self.find("main pre").text)

    def test_a_regression_has_its_breakdown_band_baseline_and_change_point(self):
        self.load(self.small)
        self.find(".row:nth-child(2)").click()
        self.assertIn("at::native::copy_impl", self.texts("article > table td.name")[0])
        self.assertIn("aten::clone (added)", self.texts("td.name"))
        self.assertIn(simulated.commit_hash(40)[:10], " ".join(self.texts(".change code")))
        self.assertIn("+4.0%", self.texts("article svg text"))
        sizes = "return [...document.querySelectorAll(arguments[0])].map((one) => one.getBBox())"
        for part, side in (("band", "height"), ("baseline", "width"), ("step", "height")):
            boxes = self.browser.execute_script(sizes, f"article .{part}")
            self.assertGreater(max(box[side] for box in boxes), 3, part)

    def test_a_chart_tells_of_the_point_under_the_pointer(self):
        self.load(self.small + "#linalg%2Fmm%2Fn%3D256")
        self.assertIn("libtorch 2.10.0 → 2.14.1", self.find(".change").text)
        picture = self.find("article svg")
        edge = picture.size["width"] // 2 - 2
        ActionChains(self.browser).move_to_element_with_offset(picture, edge, 0).perform()
        self.assertIn(simulated.commit_hash(119)[:10], self.find(".tip").text)
        ActionChains(self.browser).click().send_keys(Keys.LEFT).perform()
        self.assertIn(simulated.commit_hash(118)[:10], self.find(".tip").text)

    def test_names_stay_text_and_can_be_linked_to(self):
        self.load(self.small)
        self.find(".row:nth-child(3)").click()
        self.load(self.browser.current_url)
        self.assertEqual(self.texts("h2"), [simulated.HOSTILE + " regressed"])
        self.assertIn(simulated.HOSTILE + " (added)", self.texts("td.name"))
        self.assertEqual(self.texts("img"), [])
        self.assertEqual(self.browser.title, "driftgate report")

    def test_search_filter_and_keys_among_2000_cases(self):
        self.load(self.large)
        self.assertEqual(self.find("#count").text, "2,000 tests")
        self.assertEqual([name[-7:] for name in self.search("N=1999")], ["/n=1999"])
        self.assertEqual(self.search("onerror"), [simulated.HOSTILE])
        self.assertIn("pointwise/add", self.search("copy_impl regressed"))
        self.assertEqual(self.search("no such thing"), [])
        self.search(Keys.DELETE)
        self.find("#statuses button:nth-child(2)").click()
        self.assertEqual(self.find("#count").text, "2 of 2,000 tests")
        ActionChains(self.browser).send_keys("/", Keys.DOWN).perform()
        self.assertEqual(self.texts("h2"), [simulated.HOSTILE + " regressed"])

    def test_rows_are_added_as_the_list_scrolls(self):
        self.load(self.large)
        first = len(self.texts(".row"))
        self.assertLess(first, 200)
        self.browser.execute_script("document.getElementById('list').scrollTop = 1e6")
        WebDriverWait(self.browser, 60).until(lambda _: len(self.texts(".row")) > first)

    def test_both_schemes_and_a_phone(self):
        backgrounds = set()
        overflow = "const box = arguments[0]; return box.scrollWidth - box.clientWidth"
        for name, page in (("small", self.small), ("large", self.large)):
            for scheme, width in (("light", 1440), ("dark", 1440), ("light", 400)):
                self.load(page + "#pointwise%2Fadd", scheme, width)
                backgrounds.add(self.find("body").value_of_css_property("background-color"))
                for part in ("html", "main"):
                    self.assertEqual(self.browser.execute_script(overflow, self.find(part)), 0)
                if SCREENSHOTS:
                    self.browser.save_screenshot(str(SCREENSHOTS / f"{name}-{scheme}-{width}.png"))
        self.assertEqual(len(backgrounds), 2)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
