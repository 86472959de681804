// The layers: a strip for each, with the most active units of the inputs and outputs named.
const layers = (() => {
  const root = document.getElementById("layers");
  let rows;

  function build(scene) {
    root.replaceChildren();
    rows = scene.layers.map(layer => {
      const [box, name, units, canvas] = ["div", "b", "span", "canvas"].map(tag => document.createElement(tag));
      name.textContent = layer.name + (layer.reverse ? " (right to left) " : " ");
      Object.assign(canvas, { width: layer.frames[0].length, height: 1 });
      box.className = "layer";
      box.append(name, units, canvas);
      root.append(box);
      return { box, units, pen: canvas.getContext("2d") };
    });
  }

  function show(scene, step) {
    scene.layers.forEach((layer, index) => {
      const { box, units, pen } = rows[index], own = step - layer.start;
      const frame = own < 0 ? layer.frames[0].map(() => 0) : layer.frames[Math.min(own, layer.frames.length - 1)];
      box.classList.toggle("idle", own < 0 || own >= layer.frames.length);
      frame.forEach((value, unit) => {
        pen.fillStyle = `hsl(${value < 0 ? 26 : 204} 85% ${100 - 0.062 * Math.min(1000, Math.abs(value))}%)`;
        pen.fillRect(unit, 0, 1, 1);
      });
      const active = frame.map((value, unit) => [value, unit]).filter(([value]) => value > 50).sort((a, b) => b[0] - a[0]);
      const named = active.slice(0, 12).map(([value, unit]) => `${layer.units?.[unit]}${value < 995 ? ` (${(value / 1000).toFixed(2)})` : ""}`);
      units.textContent = layer.units ? named.join(", ") : frame.length === 1 ? frame[0] / 1000 : "";
    });
  }

  return { build, show };
})();
