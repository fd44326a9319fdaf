"""Clicks through the page of `wavelift explain` in headless Chromium. WAVELIFT names the command."""

import html
import json
import os
import re
import subprocess
from pathlib import Path

SCALE = (Path(__file__).parents[1] / "examples/scale.ll").read_text()

HELPERS = """
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((node) => node.textContent);
const click = (selector, text) => all(selector).find((node) => node.textContent.includes(text)).onclick();
const view = (name) => { location.hash = name; show(); };
"""


def evaluate(folder, text, cpu, script):
    """What `script` returns on the page for `text`."""
    command = [os.environ["WAVELIFT"], "explain", "-", f"--mcpu={cpu}", "-o", "-"]
    page = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    probe = f"{HELPERS} document.body.textContent = JSON.stringify((() => {{ {script} }})());"
    path = folder / "page.html"
    path.write_text(page.replace("</body>", f"<script>{probe}</script></body>"))
    browser = ["chromium", "--headless", "--no-sandbox", f"--user-data-dir={folder}", "--dump-dom"]
    shown = subprocess.run([*browser, path.as_uri()], capture_output=True, text=True, check=True).stdout
    return json.loads(html.unescape(re.search("<body>(.*)</body>", shown, re.DOTALL)[1]))


def test_each_view_shows_the_kernel(tmp_path):
    script = """
        click(".list button", "waits");
        const added = texts(".added");
        view("flow");
        const divergent = texts(".block.diverges");
        view("pressure");
        const [curves, reverted] = [all("polyline").length, all(".reverted").length];
        view("source");
        click(".linked", "fmul");
        return { added, divergent, curves, reverted, chosen: texts(".line.chosen") };"""
    seen = evaluate(tmp_path, SCALE, "gfx1100", script)
    assert [line.split()[1] for line in seen["added"]] == ["s_waitcnt"] * 2
    assert seen["divergent"] == ["b0, divergent branch"]
    assert seen["curves"] >= 2 and seen["reverted"] == 2
    assert any("v_mul_f32" in line for line in seen["chosen"])
    assert not any("global_store" in line for line in seen["chosen"])


def test_bundles_are_a_grid(tmp_path):
    script = "view('bundles'); return all('tr').map((row) => [...row.cells].map((cell) => cell.textContent));"
    heading, *rows = evaluate(tmp_path, SCALE, "cypress", script)
    assert heading[1:] == ["states", *"xyzwt"]
    assert any("MUL_IEEE" in cell for row in rows for cell in row)


def test_markup_in_the_input_stays_text(tmp_path):
    markup = "</script><b>bold</b><!--"
    text = SCALE.replace("@scale", f'@"{markup}"').replace("work:", f"work: ; {markup}")
    script = "view('source'); return [all('b').length, texts('option'), texts('.line')];"
    bold, kernels, lines = evaluate(tmp_path, text, "gfx950", script)
    assert (bold, kernels) == (0, [markup])
    assert any(line.endswith(f"work: ; {markup}") for line in lines)
