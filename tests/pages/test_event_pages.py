import hashlib
import shutil

import pandas as pd
from playwright.sync_api import expect

from support.browser import settle
from support.review import on_screen, press, saved
from support.small import feature_table, small_events
from tremorlens.server.report import render_report
from tremorlens.workflows import Project
from tremorlens.workflows.events.clusters import cluster


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def click_in_plot(page, x, y):
    page.mouse.move(x - 1, y)
    page.wait_for_timeout(200)  # Plotly clicks what it last hovered over
    page.mouse.move(x, y)
    page.wait_for_timeout(200)
    page.mouse.click(x, y)


def test_clusters_open_events_and_branches(page, serve, simulated_events):
    url, found = serve(simulated_events.root).url + "clusters", cluster(simulated_events)
    page.goto(url)
    expect(page.locator("#page")).to_contain_text("Only the first row tests real labels")
    click_in_plot(page, *centre(page.locator("#cluster-matrix .hm image").first))
    middle = found.rows[found.tree.order][len(found.rows) // 2 - 3 :][:6]
    assert on_screen(page) in simulated_events.stored.ids[middle]
    page.go_back()
    click_in_plot(page, *centre(page.locator("#cluster-map .point").first))
    assert simulated_events.row(on_screen(page)) in found.rows
    page.go_back()
    click_in_plot(page, *centre(page.locator("#cluster-matrix .point").first))
    expect(page.locator(".page-header")).to_contain_text(f"{len(found.rows)} events from")


def test_a_lasso_is_relabelled_and_undone_as_one_step(page, serve, simulated_events):
    page.goto(serve(simulated_events.root).url + "clusters")
    x, y = centre(page.locator("#cluster-map .point").first)
    page.mouse.move(x - 40, y - 40)
    page.mouse.down()
    for dx, dy in ((40, -40), (40, 40), (-40, 40)):
        page.mouse.move(x + dx, y + dy, steps=5)
    page.mouse.up()
    tiles = page.locator("[data-tile]")
    tiles.first.click()
    page.get_by_text("Spectrograms").click()
    expect(page.locator(".tile img").first).to_be_visible()
    settle(page)
    ticked = tiles.evaluate_all("tiles => tiles.map(tile => tile.dataset.tile)")[1:]
    page.keyboard.press("4")
    expect(page.locator("#messages")).to_contain_text(f"Labelled {len(ticked)} events as icequake")
    assert [d.event_id for d in simulated_events.standing()] == ticked
    settle(page)
    page.keyboard.press("z")
    expect(page.locator("#messages")).to_contain_text("Undid")
    assert simulated_events.standing() == []


def test_look_alikes_of_a_change_are_offered(page, serve, tmp_path):
    table = feature_table(150)
    wrong = table.event_id[table.label == "tremor"][:20].tolist()
    table.loc[table.event_id.isin(wrong), "label"] = "VT"
    events = small_events(tmp_path, table)
    events.prepare()
    page.goto(f"{serve(events.root).url}review?event={wrong[0]}")
    press(page, "3")
    expect(page.locator("#queue-foot")).to_contain_text("look-alikes")
    page.keyboard.press("g")
    expect(page.locator(".page-header")).to_contain_text("just changed from VT to tremor")
    settle(page)
    page.keyboard.press("Enter")
    expect(page.locator("#messages")).to_contain_text("Labelled")
    changed = {decision.event_id for decision in events.standing()}
    assert len(changed) > 1 and changed <= set(wrong)


def test_a_blind_sample_gives_an_interval(page, serve, simulated_events):
    page.goto(serve(simulated_events.root).url + "quality")
    expect(page.locator(".stats")).to_contain_text("Unknown")
    page.get_by_role("button", name="Draw a blind sample").click()
    state = simulated_events.state()
    for _ in range(3):
        label = state.current[simulated_events.row(on_screen(page))]
        expect(page.locator(".verdict")).to_have_text("Label hidden")
        press(page, str(label + 1))
    saved(page)
    page.get_by_role("link", name="Quality").click()
    expect(page.locator("#page")).to_contain_text("3 have been checked in random order and 0 were")
    expect(page.locator(".stats")).to_contain_text("95% confidence")


def test_figures_and_tables_download(page, serve, simulated_events):
    page.goto(serve(simulated_events.root).url + "clusters")
    page.wait_for_selector("#cluster-map .point")
    files = {}
    for name in ("SVG", "PNG", "CSV"):
        with page.expect_download() as download:
            page.get_by_role("button", name=name).first.click()
        files[name] = download.value.path()
        assert download.value.suggested_filename.lower().startswith("simulated")
    assert "Simulated data" in files["SVG"].read_text()
    assert files["PNG"].read_bytes().startswith(b"\x89PNG")
    expected = cluster(simulated_events).by_class()
    assert pd.read_csv(files["CSV"]).VT.tolist() == expected.VT.tolist()


def test_a_version_is_saved_compared_and_opened_read_only(page, serve, simulated_events):
    page.goto(serve(simulated_events.root).url + "versions")
    page.get_by_label("Name for the present labels").fill("start")
    page.get_by_role("button", name="Save version").click()
    expect(page.locator(".dataset")).to_contain_text("start")
    top = simulated_events.queue(1).iloc[0]
    simulated_events.decide(top.event_id, top.suggested, "first")
    page.reload()
    expect(page.locator(".table-box").last).to_contain_text(top.event_id)
    page.get_by_role("link", name="Open").click()
    assert on_screen(page) == top.event_id
    page.keyboard.press("k")
    expect(page.locator("#event-actions")).to_have_attribute(
        "data-refused", "Key ignored: a saved version never changes"
    )


def test_the_report_stands_alone_repeats_itself_and_keeps_text_as_text(page, tmp_path):
    markup = "</script><img src=x onerror=alert(1)>"
    events = small_events(tmp_path, feature_table().replace({"LP": markup}), name="<i>set</i>")
    events.decide("e0", markup, "<u>first</u>", note=markup)
    events.decide("e3", "VT", "second")
    first = render_report(Project.open(events.root))
    shutil.rmtree(events.root / "cache")
    again = render_report(Project.open(events.root))
    assert first.split("</header>", 1)[1] == again.split("</header>", 1)[1]
    (tmp_path / "report.html").write_text(first, encoding="utf-8")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".printed-figure .main-svg").last).to_be_attached()
    assert page.locator("main :is(img, i, u)").count() == 0
    source = hashlib.sha256((tmp_path / "table.csv").read_bytes()).hexdigest()
    for words in (
        markup,
        "<u>first</u>",
        "What changed (1)",
        "Wrong labels left",
        source,
        "BayesNL",
    ):
        expect(page.locator("main")).to_contain_text(words)
