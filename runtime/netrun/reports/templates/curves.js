// The activation of the picked nodes over time. It is drawn in pixels, so its text is the same size on any screen.
const curves = (() => {
  // Seven colours and four dashes give 28 lines before one repeats.
  const COLOURS = ["#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"], DASHES = ["", "7 3", "2 3", "9 3 2 3"];
  const LEFT = 62, RIGHT = 14, TOP = 8, BOTTOM = 36, TOO_LOW = 0.1;
  const styleOf = order => ({ stroke: COLOURS[order % 7], "stroke-dasharray": DASHES[order % 4], "stroke-width": 2, fill: "none" });

  function ticks(low, high, most, least = 0) {
    const rough = Math.max((high - low) / most, least), power = 10 ** Math.floor(Math.log10(rough));
    const size = [1, 2, 5, 10].map(factor => factor * power).find(each => each >= rough);
    const first = Math.ceil(low / size - 1e-9);
    return Array.from({ length: Math.floor(high / size + 1e-9) - first + 1 }, (_, place) => +((first + place) * size).toPrecision(10));
  }

  const picked = ({ scene, picks }) => picks.flatMap(label => poolsOf(scene).flatMap(
    pool => pool.nodes.filter(node => node.label === label && !node.is_removed).map(node => ({ ...node, pool: pool.caption })),
  ));

  const around = (view, nodes) => nodes.flatMap(node => [0, 1, 2].map(back => valueAt(view.scene, node, view.moment - back)));
  const peak = values => values.reduce((a, b) => Math.max(a, b), 0);

  // Whether the contest at this step would be lost at the foot of the whole curves.
  function needsZoom(view) {
    const nodes = picked(view), now = peak(nodes.slice(0, 2).map(node => valueAt(view.scene, node, view.moment)));
    return now > 0 && now < TOO_LOW * peak(nodes.flatMap(node => node.values));
  }

  function show(view) {
    const { scene, moment } = view, { axis } = scene, nodes = picked(view), root = byId("curves");
    byId("plot").hidden = !scene.rows.length;
    if (!scene.rows.length) return;
    const criteria = [...new Set(nodes.map(node => node.criterion).filter(level => level !== null))];
    const values = byId("zoom").checked ? around(view, nodes.slice(0, 2)).map(value => 1.5 * value) : [...nodes.flatMap(node => node.values), ...criteria];
    const high = 1.05 * peak(values) || 1, low = -1.05 * peak(values.map(value => -value));
    const timeOf = frame => axis.start + frame * axis.interval;
    const end = timeOf(Math.max(1, scene.moments.length - axis.first_moment - 1));
    const width = root.clientWidth, floor = root.clientHeight - BOTTOM;
    const x = time => LEFT + (width - LEFT - RIGHT) * (time - axis.start) / (end - axis.start);
    const y = value => floor - (floor - TOP) * (value - low) / (high - low);
    const now = x(timeOf(Math.max(0, moment - axis.first_moment)));
    root.setAttribute("viewBox", `0 0 ${width} ${root.clientHeight}`);
    root.replaceChildren(
      svg("clipPath", { id: "frame" }, svg("rect", { x: LEFT, y: TOP, width, height: floor - TOP + 1 })),
      ...(axis.prime ? [
        svg("rect", { x: x(axis.prime[0]), y: TOP, width: Math.max(0, x(axis.prime[1]) - x(axis.prime[0])), height: floor - TOP, fill: "#f3eefa" }),
        svg("text", { x: x(axis.prime[0]) + 4, y: TOP + 13, fill: "#555" }, "prime"),
      ] : []),
      ...ticks(low, high, 5).flatMap(value => [
        svg("line", { x1: LEFT, x2: x(end), y1: y(value), y2: y(value), stroke: value ? "#eee" : "#777" }),
        svg("text", { class: "level", x: LEFT - 5, y: y(value) + 4, "text-anchor": "end" }, value),
      ]),
      ...ticks(axis.start, end, Math.min(12, width / 60), axis.interval).map(time => svg("text", { x: x(time), y: floor + 15, "text-anchor": "middle" }, time)),
      svg("text", { x: (LEFT + x(end)) / 2, y: floor + 31, "text-anchor": "middle" }, axis.title),
      svg("text", { transform: `translate(11 ${floor / 2}) rotate(-90)`, "text-anchor": "middle" }, "activation"),
      ...criteria.filter(level => level < high).flatMap(level => [
        svg("line", { class: "criterion", x1: LEFT, x2: x(end), y1: y(level), y2: y(level), stroke: "#555", "stroke-dasharray": "6 4" }),
        svg("text", { x: (LEFT + x(end)) / 2, y: y(level) + 13, fill: "#555", "text-anchor": "end" }, `criterion ${brief(level)}`),
      ]),
      svg("line", { x1: now, x2: now, y1: TOP, y2: floor, stroke: "#000" }),
      ...nodes.map((node, order) => svg("polyline", {
        ...styleOf(order), "clip-path": "url(#frame)",
        points: node.values.map((value, frame) => `${x(timeOf(frame))},${Math.max(-1e4, y(value))}`).join(" "),
      })),
    );
    byId("legend").replaceChildren(...nodes.map((node, order) => html(
      "span", {}, svg("svg", {}, svg("line", { ...styleOf(order), x1: 0, x2: 34, y1: 5, y2: 5 })),
      html("b", {}, node.text), ` (${node.pool}) ${brief(valueAt(scene, node, moment))}`,
    )));
  }

  return { build() {}, show, needsZoom };
})();
