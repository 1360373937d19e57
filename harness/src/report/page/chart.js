// Figures and charts. The data reaches the page only as text nodes, never as markup.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter(Boolean));
  return node;
}
const html = (tag, attributes, ...children) =>
  filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// In the largest unit that keeps `size` at 1 or more, so that the labels of an axis can share one.
function quantity(value, unit, digits = 3, size = value) {
  if (value === null) return "none";
  const short = { "bytes/s": "B/s", "flops/s": "FLOP/s" }[unit] ?? unit;
  const units = unit === "ns" ? ["ns", "µs", "ms", "s"]
    : unit.endsWith("/s") ? ["", "k", "M", "G", "T", "P"].map((prefix) => prefix + short) : null;
  if (!units) {
    const precision = Math.abs(value) < 1 ? { maximumSignificantDigits: digits } : { maximumFractionDigits: 2 };
    return value.toLocaleString("en", precision) + (unit === "%" ? "%" : "");
  }
  const step = Math.max(0, Math.min(units.length - 1, Math.floor(Math.log10(Math.abs(size) / 0.9995) / 3)));
  return `${(value / 1000 ** step).toLocaleString("en", { maximumSignificantDigits: digits })} ${units[step]}`;
}

function percent({ before, after }, unit) {
  const sign = after > before ? "+" : "";
  if (before === after) return "no change";
  if (before === 0) return sign + quantity(after, unit);
  const share = (100 * (after - before)) / Math.abs(before);
  return `${sign}${share.toFixed(Math.abs(share) < 0.1 ? 2 : 1)}%`;
}

const shortHash = (hash) => hash.slice(0, 10);
const minuteOf = (place) => place.recorded_at.slice(0, 16).replace("T", " ") + " UTC";
const placeText = (place) =>
  [place.commit_hash && shortHash(place.commit_hash), place.branch && `on ${place.branch}`,
   place.dirty && "with uncommitted changes"].filter(Boolean).join(" ");
const markText = (mark) => `${mark.component} ${mark.before} → ${mark.after}`;

// Undoes ChartData::encode.
function pointsOf(series, suite) {
  const [steps, values, lows, highs, baselines, verdicts] = JSON.parse(series.chart).map((column) =>
    column.flatMap((item) => (Array.isArray(item) ? Array(item[1]).fill(item[0]) : [item])));
  let place = 0;
  return steps.map((step, i) => ({
    place: suite.places[(place += step)], value: values[i], low: lows[i], high: highs[i],
    baseline: baselines[i], verdict: suite.statuses[verdicts[i]] ?? "",
  }));
}

// The range of the figures, with room round it. It spans at least the share `least` of them, so that
// a flat series is not magnified into a wobble.
function rangeOf(figures, least = 0.02) {
  const known = figures.filter((figure) => figure !== null);
  const low = known.reduce((a, b) => Math.min(a, b), known[0] ?? 0);
  const high = known.reduce((a, b) => Math.max(a, b), known[0] ?? 0);
  const room = Math.max(0.08 * (high - low), (least * Math.abs(high) - (high - low)) / 2) || 1;
  return [low >= 0 ? Math.max(0, low - room) : low - room, high + room];
}

// A line through the figures, broken where there is none.
const trace = (figures, x, y) =>
  figures.map((figure, i) => (figure === null ? ""
    : `${(figures[i - 1] ?? null) === null ? "M" : "L"}${x(i).toFixed(1)} ${y(figure).toFixed(1)}h0`)).join("");

function sparkline(points) {
  const values = points.map((point) => point.value);
  const [low, high] = rangeOf(values, 0.1);
  const x = (i) => 94 - ((values.length - 1 - i) * 92) / Math.max(1, values.length - 1);
  return svg("svg", { width: 96, height: 32, "aria-hidden": true },
    svg("path", { d: trace(values, x, (value) => 31 - (30 * (value - low)) / (high - low)) }));
}

function ticksIn([low, high], whole) {
  const power = 10 ** Math.floor(Math.log10((high - low) / 5));
  const step = Math.max(whole ? 1 : 0, [1, 2, 5, 10].map((n) => n * power).find((n) => (high - low) / n <= 5));
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step || 0);
}

// The items that have `gap` pixels between them, preferring the later ones.
function spaced(items, xOf, gap) {
  let limit = Infinity;
  return [...items].reverse().filter((item) => xOf(item) <= limit && (limit = xOf(item) - gap, true));
}

function tipText(series, point, i) {
  const amount = (value) => quantity(value, series.unit, 4);
  return [`${amount(point.value)} · ${point.verdict}`,
    point.low !== null && `reruns from ${amount(point.low)} to ${amount(point.high)}`,
    point.baseline !== null && `baseline ${amount(point.baseline)}`,
    placeText(point.place), minuteOf(point.place),
    ...series.marks.filter((mark) => mark.point === i).map(markText)].filter(Boolean).join("\n");
}

function chart(series, points, width) {
  const bands = series.levels.map(([begin, end, value, noise]) => ({ begin, end, value, noise }));
  const range = rangeOf([...points.flatMap((point) => [point.value, point.baseline, point.low, point.high]),
    ...bands.flatMap((band) => [band.value - band.noise, band.value + band.noise])]);
  const ticks = ticksIn(range, series.unit !== "ns" && points.every((point) => Number.isInteger(point.value ?? 0)));
  const labels = ticks.map((tick) => quantity(tick, series.unit, 6, range[1]));
  const [top, bottom, right] = [20, 176, width - 6];
  const left = Math.max(64, 12 + 6.6 * Math.max(...labels.map((label) => label.length)));
  const pitch = (right - left) / points.length;
  const x = (i) => left + (i + 0.5) * pitch;
  const y = (value) => bottom - ((bottom - top) * (value - range[0])) / (range[1] - range[0]);
  const path = (name, pieces) => svg("path", { class: name, d: pieces.filter(Boolean).join("") });
  const upright = (at) => `M${at} ${top}V${bottom}`;
  const dot = (point, i) => `M${x(i)} ${point.value === null ? bottom : y(point.value)}h0`;
  const label = (text, at, height, attributes = {}) => svg("text", {
    x: Math.min(at, width - 3.4 * text.length), y: height, "text-anchor": "middle", ...attributes }, text);
  const toneOf = (change) => (change.worse ? "bad" : "good");
  const cursor = path("cursor", []);
  const picture = svg("svg", {
    width, height: bottom + 34, role: "img", tabindex: 0,
    "aria-label": `${series.metric}: ${points.length} points, ${series.changes.length} changes` },
  path("grid", [...ticks.map(y), bottom].map((height) => `M${left} ${height}H${right}`)),
  ticks.map((tick, i) => svg("text", { x: left - 8, y: y(tick) + 4, "text-anchor": "end" }, labels[i])),
  spaced([...points.keys()], x, 140).flatMap((i) => [
    label(shortHash(points[i].place.commit_hash ?? "") + (points[i].place.dirty ? "*" : ""), x(i), bottom + 16),
    label(points[i].place.recorded_at.slice(0, 10), x(i), bottom + 29)]),
  path("band", bands.map((band) => `M${x(band.begin - 0.5)} ${y(band.value + band.noise)}` +
    `H${x(band.end - 0.5)}V${y(band.value - band.noise)}H${x(band.begin - 0.5)}z`)),
  path("baseline", points.map(({ baseline }, i) => baseline !== null &&
    ((points[i - 1]?.baseline ?? null) === null ? `M${x(i - 0.5)} ` : "V") + `${y(baseline)}H${x(i + 0.5)}`)),
  path("mark", series.marks.map((mark) => upright(x(mark.point - 0.5) - 3))),
  series.changes.map((change) => path(`step ${toneOf(change)}`, [upright(x(change.point - 0.5))])),
  spaced(series.changes, (change) => x(change.point), 56).map((change) =>
    label(percent(change, series.unit), x(change.point - 0.5), top - 6, { class: `toned ${toneOf(change)}` })),
  path("reruns", points.map((point, i) => point.low !== null && `M${x(i)} ${y(point.low)}V${y(point.high)}`)),
  path("values", [trace(points.map((point) => point.value), x, y)]),
  path("dots", points.map((point, i) => point.value !== null &&
    (pitch > 9 || i === points.length - 1) && dot(point, i))),
  path("failures", points.map((point, i) => ["error", "regressed", "stale"].includes(point.verdict) && dot(point, i))),
  cursor);

  const tip = html("div", { class: "tip", hidden: "" });
  let shown = points.length - 1;
  const show = (i) => {
    shown = Math.max(0, Math.min(points.length - 1, i));
    cursor.setAttribute("d", upright(x(shown)));
    tip.textContent = tipText(series, points[shown], shown);
    tip.style.cssText = x(shown) > width / 2 ? `right:${width - x(shown) + 10}px` : `left:${x(shown) + 10}px`;
    tip.hidden = false;
  };
  picture.onpointermove = (event) =>
    show(Math.floor((event.clientX - picture.getBoundingClientRect().left - left) / pitch));
  picture.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step) show(shown + step);
  };
  picture.onpointerleave = picture.onblur = () => {
    tip.hidden = true;
    cursor.setAttribute("d", "");
  };
  return html("div", { class: "chart" }, picture, tip);
}

function legend() {
  const key = (name, d, text) =>
    html("span", {}, svg("svg", { width: 18, height: 12 }, svg("path", { class: name, d })), text);
  return html("div", { class: "chart legend" },
    key("values", "M0 6H18", "result"), key("band", "M0 1H18V11H0z", "noise band"),
    key("baseline", "M0 6H18", "baseline"), key("step bad", "M9 0V12", "change point"),
    key("mark", "M9 0V12", "toolchain change"), key("failures", "M9 6h0", "failed run"));
}
