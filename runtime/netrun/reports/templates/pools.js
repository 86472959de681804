// The pools: nodes shaded by activation, and the curves of the picked ones. Frames are in thousandths.
const pools = (() => {
  const network = document.getElementById("network"), curves = document.getElementById("curves");
  const COLOURS = ["#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#000000"], DASHES = ["", "7 3", "2 3"];
  const width = curves.viewBox.baseVal.width, HEIGHT = 26;
  let picked, shapes;

  function add(parent, tag, attributes, text) {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    if (text !== undefined) element.textContent = text;
    return parent.appendChild(element);
  }

  function build(scene, redraw) {
    network.replaceChildren();
    network.setAttribute("viewBox", `0 0 ${width} ${scene.height}`);
    add(network, "rect", { y: scene.divide, width, height: scene.height, fill: "#f3f3f3" });
    add(network, "text", { x: 6, y: scene.divide + 16, class: "caption" }, "CONTROL NETWORK");
    for (const [from, to, inhibits] of scene.links) {
      const [a, b] = [scene.nodes[from], scene.nodes[to]].sort((p, q) => p.y - q.y);
      const ends = { x1: a.x + a.width / 2, y1: a.y + HEIGHT, x2: b.x + b.width / 2, y2: b.y };
      add(network, "line", { ...ends, stroke: inhibits ? "#e9a877" : "#b5c3cc", "stroke-dasharray": inhibits ? "4 3" : "" });
    }
    for (const box of scene.captions) add(network, "text", { x: box.x, y: box.y + 11, class: "caption" }, box.text);
    shapes = scene.nodes.map((node, index) => {
      const group = add(network, "g", { class: "node", "data-label": node.label });
      group.onclick = () => { picked.delete(index) || picked.add(index); redraw(); };
      return {
        group,
        box: add(group, "rect", { x: node.x, y: node.y, width: node.width, height: HEIGHT, rx: node.control ? 2 : 13 }),
        text: add(group, "text", { x: node.x + node.width / 2, y: node.y + 17.5, "text-anchor": "middle" }, node.text),
        tip: add(group, "title", {}),
      };
    });
    const rivals = scene.slip ? [scene.slip.node, scene.slip.due] : [scene.events[0]?.node];
    const stems = scene.nodes.flatMap((node, index) => (node.stem ? [index] : []));
    const peak = index => Math.max(...scene.frames.map(frame => frame[index]));
    picked = new Set([...rivals.filter(index => index != null), ...stems.sort((a, b) => peak(b) - peak(a)).slice(0, 2)]);
  }

  function plot(scene, step) {
    const values = [...picked].flatMap(index => scene.frames.map(frame => frame[index]));
    const top = values.reduce((a, b) => Math.max(a, b), 1000), bottom = values.reduce((a, b) => Math.min(a, b), 0);
    const last = Math.max(1, scene.frames.length - 1), right = width - 270;
    const x = time => 40 + (right - 40) * time / last, y = value => 145 - 135 * (value - bottom) / (top - bottom);
    curves.replaceChildren();
    add(curves, "path", { d: `M40 10V145H${right}`, fill: "none", stroke: "#777" });
    for (const value of [bottom, top]) add(curves, "text", { x: 34, y: y(value) + 4, "text-anchor": "end" }, value / 1000);
    for (const time of [0, last]) add(curves, "text", { x: x(time), y: 162, "text-anchor": "middle" }, scene.moments[time]);
    add(curves, "line", { x1: x(step), x2: x(step), y1: 8, y2: 145, stroke: "#000", "stroke-dasharray": "2 2" });
    [...picked].forEach((index, order) => {
      const style = { stroke: COLOURS[order % 6], "stroke-dasharray": DASHES[order % 3], "stroke-width": 2, fill: "none" };
      const points = scene.frames.map((frame, time) => `${x(time)},${y(frame[index])}`).join(" "), row = 18 + 18 * order;
      add(curves, "polyline", { ...style, points });
      add(curves, "line", { ...style, x1: right + 12, x2: right + 40, y1: row - 4, y2: row - 4 });
      add(curves, "text", { x: right + 46, y: row }, `${scene.nodes[index].label} ${(scene.frames[step][index] / 1000).toFixed(3)}`);
    });
  }

  function show(scene, step) {
    const frame = scene.frames[step], top = Math.max(1000, ...frame);
    shapes.forEach(({ group, box, text, tip }, index) => {
      const node = scene.nodes[index], level = Math.max(0, frame[index]) / top;
      box.setAttribute("fill", node.control ? (frame[index] ? "#f0e442" : "#fff") : `hsl(204 75% ${100 - 68 * level}%)`);
      text.setAttribute("fill", level > 0.62 && !node.control ? "#fff" : "#111");
      tip.textContent = `${node.label}: ${frame[index] / 1000}`;
      group.classList.toggle("picked", picked.has(index));
      group.classList.toggle("winner", scene.events.some(event => event.step === step && event.node === index));
    });
    plot(scene, step);
  }

  function explain({ slip, frames, nodes, moments }) {
    const named = index => `${nodes[index].text} (${(frames[slip.step][index] / 1000).toFixed(3)})`;
    if (slip.node == null || slip.step >= frames.length) return `${slip.text} was said ${moments[slip.step] ? `at ${moments[slip.step]}` : "after the last step shown"}.`;
    return `At ${moments[slip.step]}, ${named(slip.node)} won` + (slip.due == null ? ", where it was not due." : ` over ${named(slip.due)}.`);
  }

  return { build, show, explain };
})();
