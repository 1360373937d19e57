// The list of tests, the search, and the test that is open.

const byId = (id) => document.getElementById(id);
const [suite, ...tests] = JSON.parse(byId("data").textContent);

const STATUSES = {
  error: ["bad", "The newest run failed to measure."],
  regressed: ["bad", "Worse than the baseline by more than the threshold."],
  stale: ["bad", "So much better that the baseline would hide a regression."],
  "no-baseline": ["warn", "There is no baseline for this class of machine."],
  creep: ["warn", "Worse by more than the threshold, in moves that each stayed under it."],
  inconclusive: ["warn", "Too noisy to tell."],
  worsened: ["warn", "Not failing, but at a worse level than where the chart begins."],
  improved: ["good", "Better than the baseline, which is not yet refreshed."],
  pass: ["good", "Within the threshold."],
  recorded: ["plain", "Refreshed or imported, and not judged."],
  "not-gated": ["plain", "Recorded, with no say in the verdict."],
  skipped: ["plain", "Not measured here."],
  dormant: ["plain", "No run in the last two weeks of this report."],
};
const badgeOf = (status) => {
  const [tone, title] = STATUSES[status] ?? ["plain", ""];
  return { class: `badge ${tone}`, title };
};
const toneOf = (status) => STATUSES[status]?.[0] ?? "plain";
const badge = (status) => html("span", badgeOf(status), status);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// ---- One test

function breakdown({ title, unit, parts }) {
  const sizeOf = (part) => Math.abs(part.after - part.before);
  const row = (part) => {
    const grew = part.after > part.before;
    const fate = part.before === 0 ? " (added)" : part.after === 0 ? " (removed)" : "";
    return html("tr", { class: grew ? "bad" : "good" },
      html("td", { class: "toned" }, (grew ? "+" : "") + quantity(part.after - part.before, unit)),
      html("td", {}, (part.before_is_bound ? "≤ " : "") + quantity(part.before, unit)),
      html("td", {}, quantity(part.after, unit)),
      html("td", { class: "name", style: `--share:${(100 * sizeOf(part)) / sizeOf(parts[0])}%` },
        part.name, html("span", { class: "soft" }, fate)));
  };
  return html("table", {},
    html("tr", {}, ["change", "before", "after", title].map((text) => html("th", {}, text))),
    parts.map(row));
}

const fromTo = ({ before, after }, unit) => `${quantity(before, unit)} → ${quantity(after, unit)}`;

function changeEntry(series, change, points) {
  const line = [
    html("span", { class: `toned ${change.worse ? "bad" : "good"}` }, percent(change, series.unit)),
    ` ${fromTo(change, series.unit)} at `,
    html("code", {}, shortHash(change.commit_hash) || minuteOf(points[change.point].place)),
    change.good_commit && change.bad_commit && html("span", { class: "soft" }, ", within ",
      html("code", {}, `${shortHash(change.good_commit)}..${shortHash(change.bad_commit)}`)),
    ...change.marks.map((mark) => html("span", { class: "upgrade" }, ` · ${markText(mark)}`))];
  if (!change.breakdowns.length) return html("div", { class: "change" }, line);
  const entry = html("details", { class: "change" }, html("summary", {}, line), change.breakdowns.map(breakdown));
  entry.open = change.worse && change === series.changes.at(-1) && !series.breakdowns.length;
  return entry;
}

function newestFigures({ value, baseline, threshold, unit, verdict }) {
  const compared = value !== null && baseline !== null;
  const limit = !threshold ? "exact"
    : baseline ? `${Number(((100 * threshold) / baseline).toPrecision(2))}%` : quantity(threshold, unit);
  return html("p", {}, html("b", {}, value === null ? "Not measured" : quantity(value, unit)), " ",
    compared && html("span", { class: `toned ${verdict === "pass" ? "plain" : toneOf(verdict)}` },
      percent({ before: baseline, after: value }, unit)),
    html("span", { class: "soft" }, compared && ` against ${quantity(baseline, unit)}`,
      compared && threshold !== null && `, limit ${limit}`));
}

function seriesCard(series, width) {
  const points = pointsOf(series, suite);
  const { creep, unit } = series;
  const changes = series.changes.map((change) => changeEntry(series, change, points)).reverse();
  const earlier = changes.splice(6);
  return html("article", {},
    html("div", { class: "heading" }, html("h3", {}, series.metric), badge(series.status),
      html("span", { class: "machine" }, series.machine)),
    newestFigures(series),
    series.note && html("p", { class: "soft" }, series.note),
    creep && html("p", {}, html("span", { class: "toned warn" }, `Crept ${percent(creep, unit)}`),
      ` in small moves: ${fromTo(creep, unit)}`,
      creep.refreshes > 0 && `, while the baseline moved ${counted(creep.refreshes, "time")}`),
    chart(series, points, width),
    series.breakdowns.map(breakdown),
    changes,
    earlier.length > 0 && html("details", { class: "change" },
      html("summary", { class: "soft" }, counted(earlier.length, "earlier change")), earlier));
}

let opened = null;

function openTest(test) {
  opened = test;
  for (const row of byId("list").children) row.setAttribute("aria-current", row.test === test);
  const detail = byId("detail");
  if (!test) return detail.replaceChildren();
  // Measured with a scroll bar, which the charts would bring.
  const probe = html("article", {}, html("div", { style: "height:200vh" }));
  detail.replaceChildren(probe);
  const width = probe.firstChild.clientWidth;
  const explainedFirst = [...test.series].sort((a, b) => b.breakdowns.length - a.breakdowns.length);
  detail.replaceChildren(html("div", {},
    html("h2", {}, test.case_name, " ", badge(test.status)),
    html("p", { class: "soft" }, `Newest run: ${[placeText(test), minuteOf(test)].filter(Boolean).join(", ")}`),
    test.reason && html("pre", { class: toneOf(test.verdict) }, test.reason),
    test.series.length > 0 && legend(),
    explainedFirst.map((series) => seriesCard(series, width))));
  detail.scrollTop = 0;
}

// ---- The list. Rows are made as they scroll into view.

const BATCH = 60;
let chosenStatus = null;
let found = tests;

function rowOf(test) {
  const [worst] = test.series;
  const tone = test.status === "pass" ? "plain" : toneOf(test.status);
  const row = html("a", { class: `row ${tone}`, title: test.case_name,
    href: `#${encodeURIComponent(test.case_name)}`, "aria-current": test === opened },
  html("div", { class: "name" }, test.case_name),
  html("div", { class: "soft" }, badge(test.status), " ", test.reason || [worst?.metric, " ",
    worst?.move && html("span", { class: test.status === "pass" ? "" : "toned" }, percent(worst.move, worst.unit))]),
  worst && sparkline(pointsOf(worst, suite)));
  row.test = test;
  return row;
}

function addRows() {
  const list = byId("list");
  list.append(...found.slice(list.children.length, list.children.length + BATCH).map(rowOf));
}

function wordsOf(test) {
  const names = (owner) => owner.breakdowns.flatMap(({ parts }) => parts.map((part) => part.name));
  test.words ??= [test.case_name, test.status, test.reason, ...test.series.flatMap((series) => [
    series.metric, series.machine, ...names(series),
    ...series.changes.flatMap((change) => [change.commit_hash, ...names(change)])])].join("\n").toLowerCase();
  return test.words;
}

function search() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const having = (textOf) => (test) => words.every((word) => textOf(test).includes(word));
  const chosen = tests.filter((test) => [null, test.status].includes(chosenStatus));
  // A match in a test's own name comes before one in its functions.
  found = [...new Set([...chosen.filter(having((test) => test.case_name.toLowerCase())),
    ...chosen.filter(having(wordsOf))])];
  byId("count").textContent = (found.length < tests.length ? `${found.length.toLocaleString("en")} of ` : "") +
    counted(tests.length, "test");
  byId("list").replaceChildren(found.length ? "" : html("p", { class: "soft" }, "No test matches."));
  byId("list").scrollTop = 0;
  addRows();
  if (found[0] !== opened) openTest(found[0]);
}

function statusButton(status) {
  const count = tests.filter((test) => test.status === status).length;
  const button = html("button", { ...badgeOf(status), "aria-pressed": false }, `${count.toLocaleString("en")} ${status}`);
  button.onclick = () => {
    chosenStatus = chosenStatus === status ? null : status;
    for (const other of byId("statuses").children) {
      other.setAttribute("aria-pressed", other === button && chosenStatus !== null);
    }
    search();
  };
  return button;
}

function openLinked() {
  const linked = tests.find((test) => new URL(`#${encodeURIComponent(test.case_name)}`, location).hash === location.hash);
  openTest(linked ?? found[0]);
}

byId("about").textContent = [placeText(suite), minuteOf(suite)].filter(Boolean).join(", ");
byId("statuses").append(...[...new Set(tests.map((test) => test.status))].map(statusButton));
byId("search").oninput = search;
byId("list").onscroll = ({ target }) => {
  if (target.scrollTop + 2 * target.clientHeight > target.scrollHeight) addRows();
};
byId("list").onclick = ({ target }) => {
  const row = target.closest(".row");
  if (row) openTest(row.test);
};
window.onhashchange = openLinked;
let drawnWidth = innerWidth;
window.onresize = () => {
  if (innerWidth !== drawnWidth) openTest(opened);
  drawnWidth = innerWidth;
};
document.onkeydown = (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "/" && event.target !== byId("search")) {
    byId("search").focus();
  } else if (step && event.target.closest("#suite")) {
    const row = byId("list").children[found.indexOf(opened) + step];
    row?.focus();
    row?.click();
  } else {
    return;
  }
  event.preventDefault();
};
search();
if (location.hash) openLinked();
